"use strict";
// A seat's page, and an onlooker's.
const MILLISECONDS_A_MOVE = 650;
const MILLISECONDS_TO_CATCH_UP = 4000;
// Marks that stand for a line through their square.
const STROKES = new Map([["-", "M-30 0H30"], ["|", "M0 -30V30"]]);
const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
const isNarrow = matchMedia("(max-width: 899px)");

// The frame on the screen, and those that wait so that each move can be seen.
let now = null;
const queue = [];
let pause = null;
// The spots that have been tapped on the way to an option.
let tapped = [];
let answered = null;
let advice = null;
let lastChanged = [];
let centredFor = null;

function receive(frame) {
  queue.push(frame);
  if (pause === null) showNext();
}

function showNext() {
  pause = null;
  while (queue.length > 0 && pause === null) {
    const [before, frame] = [now, queue.shift()];
    show(frame);
    const isAMove = before && frame.story.length > before.story.length && !frame.question;
    if (isAMove && !isCalm) pause = setTimeout(showNext, Math.min(MILLISECONDS_A_MOVE, MILLISECONDS_TO_CATCH_UP / (1 + queue.length)));
  }
}

function show(frame) {
  const [before, panel] = [now, byId("story")];
  const isReadingBack = panel.scrollHeight - panel.scrollTop - panel.clientHeight > 40;
  now = frame;
  const isNewQuestion = JSON.stringify(frame.question) !== JSON.stringify(before?.question);
  if (isNewQuestion) [tapped, advice, answered] = [[], null, null];
  document.body.dataset.stage = frame.stage;
  document.body.classList.toggle("is-asked", Boolean(frame.question));
  byId("dock").className = frame.seat ? seatClass(frame.seat) : "";
  byId("title").textContent = frame.title ?? "houserules";
  document.title = `${frame.question ? "Your move · " : ""}${frame.title ?? "houserules"}`;
  const round = frame.story.findLast(([round]) => round !== null)?.[0];
  byId("round").textContent = [!frame.seat && "Watching", round > 0 && `Round ${round}`].filter(Boolean).join(" · ");
  showPlayers();
  showPiles();
  showNotes();
  showDock();
  showBoard(before);
  markSpots();
  layOut();
  const news = showStory(before?.story ?? [], isReadingBack);
  if (isNewQuestion && frame.question) news.push(frame.question.text);
  if (frame.stage !== before?.stage && !frame.question) news.push(heading());
  announce(before ? news : news.slice(-2));
}

function announce(lines) {
  const announcer = byId("announcer");
  announcer.append(...lines.slice(-12).map((line) => make("p", line)));
  while (announcer.children.length > 24) announcer.firstChild.remove();
}

// ---- The players, the piles and the notes

const people = () => now.scene?.players ?? [];
const nameOf = (seat) => people()[seat - 1].name;

// The pile of one's own that is held, and not laid on the table.
function hand() {
  const own = people()[now.seat - 1]?.piles.filter((pile) => pile.cards.length > 0) ?? [];
  const hasOneByName = people()[now.seat - 1]?.piles.some((pile) => pile.name === "hand");
  return own.find((pile) => pile.is_offered) ?? own.find((pile) => (hasOneByName ? pile.name === "hand" : pile.is_secret));
}

function facts(all) {
  return all.map(([name, text]) => make("span.fact", text ? [`${name} `, make("b", text)] : make("b", name)));
}

function pileOf(pile, place) {
  const { cards } = now.scene;
  const open = () => openSheet(capitalised(pile.name), spread(pile.cards, cards, { isGrouped: pile.count > new Set(pile.cards).size }));
  return drawnPile(pile, cards, place, open);
}

function drawnPlayer(person) {
  const [isOwn, agent, part] = [person.seat === now.seat, now.agents[person.seat - 1], now.parts[person.seat - 1]];
  const isAwaited = now.awaited.includes(person.seat);
  const tag = person.has_won ? "wins" : person.is_out ? "out" : isOwn ? "you" : agent ? "bot" : "";
  const ownFacts = person.facts.filter(([name]) => !(["role", "camp"].includes(name) && (part || (isOwn && now.brief.role))));
  const piles = person.piles.filter((pile) => pile.count > 0 && pile !== hand());
  const item = make(`li.player.${seatClass(person.seat)}`,
    make("h3", make("i", person.seat), make("span", person.name), tag && make("small", tag), isAwaited && make("span.unseen", ", to move")),
    make("p", part && !person.name.includes(part) && make("span.fact", make("b", part)), facts(ownFacts)),
    person.notes.map((note) => make("p", note)),
    piles.length > 0 && make("div.piles", piles.map((pile) => pileOf(pile, "player"))));
  item.querySelector("i").setAttribute("aria-hidden", "true");
  for (const [name, isOn] of Object.entries({ own: isOwn, awaited: isAwaited, out: person.is_out, won: person.has_won })) item.classList.toggle(name, isOn);
  item.dataset.spot = `player-${person.seat}`;
  if (agent) item.title = `Played by ${agent}`;
  return item;
}

function showPlayers() {
  redraw(byId("players"), [people(), now.awaited, now.agents, now.parts, now.seat], () => people().map(drawnPlayer));
  const isBare = (person) => person.notes.length === 0 && person.piles.every((pile) => pile.count === 0) && person.facts.length <= 1;
  byId("players").classList.toggle("many", people().length > 4 && people().filter((person) => !isBare(person)).length <= 1);
}

function showPiles() {
  const piles = now.scene?.table.piles.filter((pile) => pile.count > 0) ?? [];
  redraw(byId("piles"), piles, () => piles.map((pile) => pileOf(pile, "table")));
}

// Lines that are laid out with spaces keep their columns.
function showNotes() {
  const { notes = [], table, cards = {} } = now.scene ?? {};
  const onTheTable = [...new Set(table?.piles.flatMap((pile) => pile.cards))].map((card) => cards[card]);
  const repeatsACard = (note) => onTheTable.some((face) => face.texts.length > 0 && [face.title, ...face.texts].every((text) => note.includes(text)));
  const shown = notes.filter((note) => note.trim() && !repeatsACard(note));
  const isInColumns = shown.filter((note) => / {2}/.test(note) && !/\p{L}{5}/u.test(note)).length > 1;
  const about = now.stage === "lobby" && now.brief?.about;
  redraw(byId("notes"), [shown, table?.facts, about], () => [
    about && make("p", about),
    table?.facts.length > 0 && make("p.facts", facts(table.facts)),
    ...shown.map((note) => make(isInColumns ? "p.columns" : "p", note)),
  ]);
}

// ---- The board

function showBoard(before) {
  const { board, plan } = now;
  byId("board-area").hidden = !board;
  if (!board) return redraw(byId("board"), null, () => []);
  // The server has escaped every text in it, and the policy would let nothing in it run.
  const isNew = redraw(byId("board"), plan, () => [...new DOMParser().parseFromString(plan, "text/html").body.children]);
  const [svg, cells] = [document.querySelector(".board"), [...document.querySelectorAll(".cell")]];
  if (isNew) {
    svg.style.setProperty("--width", svg.viewBox.baseVal.width);
    svg.style.setProperty("--height", svg.viewBox.baseVal.height);
    svg.classList.toggle("roomy", !board.is_tiled && cells.length <= 20 && svg.querySelector(".course, .way") === null);
    svg.classList.toggle("crowded", cells.length > 90);
    cells.forEach((cell, index) => (cell.dataset.spot = `cell-${index}`));
    document.querySelectorAll(".key span").forEach(({ lastChild }) => (lastChild.textContent = lastChild.textContent.replaceAll("_", " ")));
    byId("square").textContent = "";
    zoom(isNarrow.matches && svg.querySelector(".way[class*=path-]") !== null);
  }
  const changed = before?.board && !isNew ? changedCells(before.board, board) : [];
  if (changed.length > 0 || isNew) lastChanged = changed;
  showFaces(cells, board.faces);
  const isChequered = board.columns !== null && board.faces.every((face) => !face.class.includes("tile-") && !STROKES.has(face.texts[0]?.text));
  cells.forEach((cell, index) => {
    cell.classList.toggle("dark", isChequered && (Math.floor(index / board.columns) + (index % board.columns)) % 2 === 1);
    cell.classList.toggle("changed", lastChanged.includes(index));
    if (board.is_tiled) drawAsAPiece(cell, board.owners[index]);
  });
  showTokens(board.tokens);
  document.querySelectorAll(".token").forEach((token, index) => (token.dataset.spot = board.spots[index] ?? ""));
  byId("board-in-words").textContent = boardInWords(board);
}

// The board takes the room that the rest leaves it. Without a board or cards, the players and the story have that.
function layOut() {
  const [stage, isBare] = [byId("stage"), !now.board && people().every((person) => person.piles.length === 0) && !now.scene?.table.piles.length];
  document.body.classList.toggle("bare", isBare);
  document.body.classList.toggle("mapped", Boolean(now.board) && document.querySelector(".way[class*=path-]") !== null);
  if (!now.board) return;
  const height = (id) => byId(id).offsetHeight;
  const notesAreBeside = getComputedStyle(byId("felt")).flexDirection === "row";
  const isBelowTheFold = byId("players").offsetTop > byId("felt").offsetTop;
  const taken = (isBelowTheFold ? 0 : height("players")) + (notesAreBeside ? 0 : Math.min(height("notes"), 130)) + height("under-board");
  stage.style.setProperty("--room", `${stage.clientHeight - taken - (document.querySelector(".key")?.offsetHeight ?? 0) - 44}px`);
  const places = JSON.stringify([now.board.tokens, stage.clientHeight]);
  if (places !== centredFor) centreOnOwnToken();
  centredFor = places;
}

function changedCells(old, board) {
  const onCell = (it, index) => JSON.stringify([it.faces[index], it.tokens.filter((_, token) => it.spots[token] === `cell-${index}`).map((token) => token.class).sort()]);
  return board.faces.map((_, index) => index).filter((index) => onCell(old, index) !== onCell(board, index));
}

// A letter that stands for somebody's piece is put on a disc of their colour.
function drawAsAPiece(cell, owner) {
  const mark = cell.querySelector(".mark");
  const stroke = STROKES.get(mark?.textContent);
  if (stroke) return mark.replaceWith(svgElement("path", { class: "stroke", d: stroke, transform: mark.getAttribute("transform") }));
  if (!mark || owner === null || [...mark.textContent].length > 2) return;
  if (!/^[\x20-\x7e]+$/.test(mark.textContent)) return mark.classList.add("figurine");
  mark.before(svgElement("circle", { class: "disc", r: 24, transform: mark.getAttribute("transform") }));
  mark.classList.add("on-a-disc");
  mark.setAttribute("font-size", 24);
}

function boardInWords(board) {
  const place = (spot) => (spot?.startsWith("cell") ? board.faces[spot.slice("cell-".length)].hint : "off the board");
  const marked = board.faces.filter((face) => face.class.includes("seat-") || face.texts.some((text) => text.class === "mark"));
  return [...marked.map((face) => face.hint), ...board.tokens.map((token, index) => `Piece ${token.label}: ${place(board.spots[index])}`)].join(". ");
}

function zoom(isZoomed) {
  byId("board").classList.toggle("zoomed", isZoomed);
  byId("zoom").setAttribute("aria-pressed", isZoomed);
  byId("zoom").textContent = isZoomed ? "Whole board" : "Zoom";
}

function centreOnOwnToken() {
  const [frame, svg] = [document.querySelector("#board .scroll"), document.querySelector(".board")];
  const own = now.board.tokens.find((token) => token.class.split(" ").includes(seatClass(now.seat)));
  if (!own) return;
  const scale = svg.clientWidth / svg.viewBox.baseVal.width;
  frame.scrollTo(own.at[0] * scale - frame.clientWidth / 2, own.at[1] * scale - frame.clientHeight / 2);
}

// ---- The story

function drawnLine([round, text]) {
  const speaker = people().find(({ name }) => text.startsWith(name) && !/^[\p{L}\p{N}]/u.test(text.slice(name.length)));
  const [, said, question] = text.slice(speaker?.name.length ?? 0).match(/^(.*?)( when asked ".*")?$/s);
  const line = make("p", speaker && make("b", speaker.name), said, question && make("small", question));
  line.className = round === null ? "move" : speaker ? seatClass(speaker.seat) : "";
  return line;
}

// Gives the new lines.
function showStory(old, isReadingBack) {
  const [panel, { story }] = [byId("story"), now];
  let kept = 0;
  while (kept < old.length && kept < story.length && String(old[kept]) === String(story[kept])) kept++;
  while (panel.children.length > kept) panel.lastChild.remove();
  let round = story.slice(0, kept).findLast(([round]) => round !== null)?.[0];
  for (const line of story.slice(kept)) {
    const element = panel.appendChild(drawnLine(line));
    if (line[0] !== null && line[0] !== round) element.dataset.round = (round = line[0]) > 0 ? `Round ${round}` : "Before play";
  }
  if (!isReadingBack || (isNarrow.matches && !byId("log").classList.contains("whole"))) panel.scrollTop = panel.scrollHeight;
  return story.slice(kept).map(([, text]) => text);
}

// ---- The question

function heading() {
  const winners = people().filter((person) => person.has_won).map((person) => person.seat);
  const others = now.awaited?.filter((seat) => seat !== now.seat) ?? [];
  if (now.question) return capitalised(now.question.text);
  if (now.stage === "lobby") return `${now.seat ? `You have seat ${now.seat}. ` : ""}Waiting for the host to start…`;
  if (now.stage === "fault") return "The rules have a fault, so the game has stopped. The host can mend them.";
  if (now.stage === "over" && winners.includes(now.seat)) return "You win!";
  if (now.stage === "over") return winners.length === 0 ? "The game is over, and nobody wins." : `${listed(winners.map(nameOf))} win${winners.length > 1 ? "" : "s"}.`;
  const waiting = others.length > 0 ? `Waiting for ${listed(others.map(nameOf))}…` : now.seat ? "The others are playing…" : "The game is on…";
  if (people()[now.seat - 1]?.is_out) return `You are out. ${waiting}`;
  return now.sealed ? `You chose ${now.sealed}. ${waiting}` : waiting;
}

function showDock() {
  const { question, brief } = now;
  const hadFocus = byId("dock").contains(document.activeElement);
  byId("question").textContent = heading();
  byId("question").classList.toggle("triumph", Boolean(people()[now.seat - 1]?.has_won));
  byId("role").hidden = !brief?.role || now.stage === "over";
  redraw(byId("role"), brief?.role, () => brief?.role && [make("b", capitalised(brief.role[0])), " ", make("span", brief.role[1] ?? "is your role.")]);
  byId("hint").hidden = !question?.has_hint;
  const held = hand();
  redraw(byId("hand"), held ?? null, () => held && spread(held.caption ? inOrder(held.cards, now.scene.cards) : held.cards, now.scene.cards, { isOffered: held.is_offered }));
  redraw(byId("options"), question ?? null, () => (question ? drawnOptions(question.options) : []));
  byId("result").hidden = now.stage !== "over";
  byId("output").textContent = `${now.output?.trim()}.` === heading() ? "" : now.output;
  byId("replay").href = `${LINK}/replay`;
  showAdvice();
  if (hadFocus && !byId("dock").contains(document.activeElement)) byId("question").focus({ preventScroll: true });
}

// Where the table itself can be tapped, the buttons stand in one row, and those that have no spot come first.
function drawnOptions(options) {
  const withSpots = options.filter((option) => option.taps.length > 0).length;
  const isShort = options.every((option) => option.taps.length === 0 || option.label.length <= 5);
  const isARow = withSpots > 0 && withSpots >= options.length - 2 && (isShort || options.length > 9 || options.some((option) => option.taps[0]?.[0].startsWith("card")));
  const isFew = options.length <= 3 && options.every((option) => option.label.length <= 16);
  byId("options").className = isARow ? `row ${isShort ? "short" : ""}` : isFew ? "few" : "";
  const buttons = options.map((option, index) => {
    const element = button("button.option", option.label, () => choose(option));
    element.dataset.index = index;
    return element;
  });
  return isARow ? buttons.toSorted((a, b) => Math.sign(options[a.dataset.index].taps.length) - Math.sign(options[b.dataset.index].taps.length)) : buttons;
}

function showAdvice() {
  const label = (ranked) => now.question.options[ranked.option].label;
  const [best, ...next] = advice?.ranked ?? [];
  const text = advice?.error ?? (best ? `Try ${label(best)}.${next.length > 0 ? ` Next best: ${next.map(label).join("; ")}.` : ""}` : advice && "There is no hint for this one.");
  byId("advice").textContent = advice === "thinking" ? "Thinking…" : text ?? "";
}

const isOpen = () => Boolean(now.question) && now.question.asked !== answered;
const fits = (option, spots) => spots.every((spot, index) => option.taps[index]?.includes(spot));

function markSpots() {
  const options = isOpen() ? now.question.options : [];
  const next = new Set(options.filter((option) => fits(option, tapped)).flatMap((option) => option.taps[tapped.length] ?? []));
  const advised = options[advice?.ranked?.[0]?.option];
  for (const element of document.querySelectorAll("[data-spot]")) {
    const { spot } = element.dataset;
    element.classList.toggle("can", next.has(spot));
    element.classList.toggle("picked", tapped.includes(spot));
    element.classList.toggle("advised", Boolean(advised?.taps.flat().includes(spot)));
  }
  // Where most squares would do, marking them says nothing.
  byId("board").classList.toggle("wide-open", document.querySelectorAll(".cell.can").length > 0.55 * document.querySelectorAll(".cell").length);
  for (const element of byId("options").children) {
    const option = now.question.options[element.dataset.index];
    element.hidden = !fits(option, tapped);
    element.classList.toggle("advised", option === advised);
    element.setAttribute("aria-disabled", !isOpen());
  }
}

// A spot that leads nowhere from those before it begins anew, and any other tap lets go.
function tap(spot) {
  if (!isOpen()) return;
  const fitting = (spots) => now.question.options.filter((option) => fits(option, spots));
  const attempts = tapped.at(-1) === spot ? [] : [[...tapped, spot], [spot]];
  tapped = attempts.find((spots) => fitting(spots).length > 0) ?? [];
  const left = fitting(tapped);
  if (tapped.length > 0 && left.length === 1 && left[0].taps.length === tapped.length) return choose(left[0]);
  markSpots();
}

async function choose(option) {
  if (!isOpen()) return;
  const asked = (answered = now.question.asked);
  tapped = [];
  markSpots();
  const { error } = await request("answer", `{"asked":${asked},"answer":${option.value}}`);
  if (!error || now.question?.asked !== asked) return;
  [answered, advice] = [null, { error }];
  showAdvice();
  markSpots();
}

async function askForAHint() {
  if (advice === "thinking") return;
  const asked = now.question.asked;
  advice = "thinking";
  showAdvice();
  const reply = await request("hint");
  if (now.question?.asked !== asked) return;
  advice = reply;
  showAdvice();
  markSpots();
}

// ---- The rules

function openSheet(title, ...content) {
  byId("sheet-title").textContent = title;
  byId("sheet-body").replaceChildren(...content.flat().filter(Boolean));
  byId("sheet").showModal();
}

function showRules() {
  const { about, role, wins = [], ends = [] } = now?.brief ?? {};
  const list = (title, items) => items.length > 0 && [make("h3", title), make("ul", items.map((item) => make("li", capitalised(item))))];
  openSheet(now?.title ?? "The rules", make("p", about ?? "These rules have no description."),
    role && [make("h3", `Your role: ${role[0]}`), make("p", role[1])],
    list("How you win", wins), list(wins.length > 0 ? "How else it ends" : "How it ends", ends));
}

byId("show-rules").onclick = byId("role").onclick = showRules;
byId("close-sheet").onclick = () => byId("sheet").close();
byId("sheet").onclick = (event) => {
  if (event.target === byId("sheet")) byId("sheet").close();
};
byId("hint").onclick = askForAHint;
byId("zoom").onclick = () => {
  zoom(!byId("board").classList.contains("zoomed"));
  centreOnOwnToken();
};
byId("whole-story").onclick = () => {
  byId("whole-story").setAttribute("aria-expanded", byId("log").classList.toggle("whole"));
  byId("story").scrollTop = byId("story").scrollHeight;
};
document.querySelector("main").onclick = (event) => {
  if (!now || event.target.closest("button, a")) return;
  const spot = event.target.closest("[data-spot]")?.dataset.spot;
  if (spot?.startsWith("cell")) byId("square").textContent = now.board.faces[spot.slice("cell-".length)].hint;
  tap(spot);
};
document.onkeydown = (event) => {
  if (event.key === "Escape" && now) tap(undefined);
};
addEventListener("resize", () => now && layOut());
follow(receive);
