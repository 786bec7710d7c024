// Every text of the game is set as textContent, so none is ever read as markup.
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const steps = JSON.parse(byId("steps").textContent);
const [slider, story] = [byId("slider"), byId("story")];
const [cells, cards, passages] = [all(".cell"), all(".player"), all(".passage")];
const MILLISECONDS_A_STEP = 800;
let now = 0;
let timer = null;
let shownFaces = [];
let hintedCell = null;

// A step holds only what is new in it.
function stateAt(index) {
  const state = { faces: [], players: [], tokens: [], game: [] };
  for (const step of steps.slice(0, index + 1)) {
    for (const [cell, face] of step.faces) state.faces[cell] = face;
    for (const [seat, player] of step.players) state.players[seat] = player;
    state.tokens = step.tokens ?? state.tokens;
    state.game = step.game ?? state.game;
  }
  return state;
}

function showCells(faces) {
  showFaces(cells, faces, shownFaces);
  shownFaces = faces;
  if (hintedCell !== null) byId("hint").textContent = faces[hintedCell].hint;
}

function drawnCard([title, count]) {
  const card = document.createElement("kbd");
  card.textContent = title;
  if (count > 1) card.dataset.count = count;
  return card;
}

function showFields(card, fields, before) {
  const look = (field) => JSON.stringify([field.text, field.cards]);
  const old = new Map(before.map((field) => [field.name, look(field)]));
  const spans = fields.map((field) => {
    const [span, bold] = [document.createElement("span"), document.createElement("b")];
    bold.textContent = field.text;
    span.append(`${field.name} `, ...(field.cards?.map(drawnCard) ?? [bold]));
    span.classList.toggle("pile", field.cards !== undefined);
    span.classList.toggle("changed", old.get(field.name) !== look(field));
    return span;
  });
  card.querySelector("p").replaceChildren(...spans);
}

function showPlayers(state, before) {
  state.players.forEach((player, index) => {
    const card = cards[index];
    card.querySelector("h3 span").textContent = player.name;
    card.querySelector("h3 small").textContent = player.has_won ? "wins" : player.is_out ? "out" : "";
    card.classList.toggle("won", player.has_won);
    card.classList.toggle("out", player.is_out);
    card.classList.toggle("acts", steps[now].player === index + 1);
    showFields(card, player.fields, before.players[index].fields);
  });
  byId("game").hidden = state.game.length === 0;
  showFields(byId("game"), state.game, before.game);
}

// Only the panel scrolls, and never the page.
function centre(panel, element) {
  panel.scrollTop = element.offsetTop - Math.max(0, (panel.clientHeight - element.offsetHeight) / 2);
}

function go(index) {
  passages[now].classList.remove("now");
  now = Math.max(0, Math.min(steps.length - 1, index));
  passages[now].classList.add("now");
  const state = stateAt(now);
  showCells(state.faces);
  showTokens(state.tokens);
  showPlayers(state, stateAt(Math.max(0, now - 1)));
  slider.value = now;
  byId("caption").textContent = steps[now].caption;
  centre(story, passages[now]);
  const acting = document.querySelector(".player.acts");
  if (acting) centre(byId("state"), acting);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function playOrPause() {
  if (timer !== null) return pause();
  const advance = () => {
    go((now + 1) % steps.length);
    if (now === steps.length - 1) pause();
  };
  timer = setInterval(advance, MILLISECONDS_A_STEP);
  byId("play").textContent = "Pause";
  advance();
}

function jump(index) {
  pause();
  go(index);
}

byId("play").onclick = playOrPause;
byId("back").onclick = () => jump(now - 1);
byId("forward").onclick = () => jump(now + 1);
slider.oninput = () => jump(Number(slider.value));
passages.forEach((passage, index) => (passage.onclick = () => jump(index)));
cells.forEach((cell, index) => {
  cell.onpointerenter = () => {
    hintedCell = index;
    showCells(shownFaces);
  };
});
document.onkeydown = (event) => {
  const to = { ArrowLeft: now - 1, ArrowRight: now + 1, Home: 0, End: steps.length - 1 }[event.key];
  if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  // The slider would otherwise take a second step.
  event.preventDefault();
  jump(to);
};
go(0);
