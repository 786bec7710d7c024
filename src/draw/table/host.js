"use strict";
// The host's page.
const ABOUT_AGENTS = new Map([
  ["usual", "Plays as the rules say that people usually do."],
  ["search", "Thinks ahead, and knows only what its seat is shown."],
  ["random", "Picks any option."],
  ["best", "Plays perfectly, if the game is small enough to solve."],
  ["program", "The program that the command line names."],
]);
let now = null;
// Acts reach the table in the order in which they were made.
let lastAct = Promise.resolve();

function act(what) {
  lastAct = lastAct.then(async () => {
    const { error } = await request("act", JSON.stringify(what));
    byId("error").hidden = !error;
    byId("error").textContent = capitalised(error ?? "");
    if (!error) return;
    // The fields go back to what the table has.
    [byId("seats"), byId("params")].forEach((element) => drawnFrom.delete(element));
    show(now);
    byId("error").scrollIntoView({ block: "nearest" });
  });
}

function endingTheGame(what) {
  return () => (now.stage !== "playing" || confirm("Leave the game that is being played?")) && act(what);
}

function status() {
  const awaited = now.seats.filter((seat) => seat.is_awaited).map((seat) => seat.name);
  if (now.stage === "lobby") return now.about ?? "Give out the links, and start.";
  if (now.stage === "over") return `The game is over.\n${now.output.trim()}`;
  if (now.stage === "fault") return "The game has stopped.";
  return awaited.length > 0 ? `Waiting for ${listed(awaited)}.` : "The game is on.";
}

function actions() {
  if (now.stage === "lobby") return button("button.first", "Start the game", () => act({ act: "start" }));
  const replay = Object.assign(make("a.button", "Watch the replay"), { href: `${LINK}/replay`, target: "_blank" });
  return [
    now.stage === "over" && replay,
    button("button", "Take back a move", () => act({ act: "undo" })),
    button(now.stage === "over" ? "button.first" : "button", "New game", endingTheGame({ act: "start" })),
    button("button", "Change the set-up", endingTheGame({ act: "leave" })),
  ];
}

function alerts() {
  const { change, trouble, save_error } = now;
  const again = button("button", "Start again with them", () => act({ act: "start" }));
  const ofChange = {
    mistakes: () => make("section.panel.bad", make("h2", "The rule file has mistakes"), make("pre", change.text)),
    fits: () => make("section.panel.news", make("h2", "The rules have changed, and the game so far is the same under them"),
      button("button.first", "Go on under the new rules", () => act({ act: "adopt" })), again),
    differs: () => make("section.panel.news", make("h2", "The rules have changed, and the game so far would have gone otherwise"),
      change.text && make("pre", change.text), again),
  };
  return [
    change && ofChange[change.kind](),
    trouble && make("section.panel.bad", make("h2", "The game cannot go on"), make("pre", trouble)),
    save_error && make("section.panel.bad", make("h2", "The game is not being saved"), make("pre", save_error)),
  ];
}

function select(names, chosen, onchange) {
  const element = make("select", names.map((name) => make("option", name)));
  return Object.assign(element, { selectedIndex: chosen, onchange: () => onchange(element.selectedIndex) });
}

function drawnLink({ url, token }, whose) {
  const field = Object.assign(make("input"), { value: url, readOnly: true, ariaLabel: `The link ${whose}` });
  const copy = button("button.quiet", "Copy", async () => {
    field.select();
    // Only a secure page has the clipboard. On any other, the link is left selected.
    await navigator.clipboard?.writeText(url);
    copy.textContent = navigator.clipboard ? "Copied" : "Selected";
  });
  return [
    Object.assign(make("img"), { src: `${token}/code`, alt: `The QR code ${whose}` }),
    field,
    make("div.link", Object.assign(make("a.button", "Open"), { href: token, target: "_blank", ariaLabel: `Open the page ${whose}` }), copy),
  ];
}

function drawnSeat({ seat, name, agent, link }) {
  const chooser = select(["a person", ...now.agents], agent === null ? 0 : agent + 1,
    (place) => act({ act: "seat", seat, agent: place === 0 ? null : place - 1 }));
  Object.assign(chooser, { id: `seat-${seat}`, ariaLabel: `Who plays seat ${seat}` });
  return make(`li.panel.${seatClass(seat)}.${link ? "" : "agent"}`,
    make("h3", make("span.badge", seat), name ?? `Seat ${seat}`, make("small")), chooser,
    link ? drawnLink(link, `for seat ${seat}`) : make("p.robot", ABOUT_AGENTS.get(now.agents[agent].split(":")[0]) ?? "A strategy of this game."));
}

function drawnParam({ name, value, about, is_number, min, max, choices }) {
  const set = (value) => act({ act: "set", params: { [name]: value } });
  let field;
  if (choices.includes(value)) {
    field = select(choices, choices.indexOf(value), (place) => set(choices[place]));
  } else {
    field = Object.assign(make("input"), { type: is_number ? "number" : "text", value, min: min ?? "", max: max ?? "" });
    field.onchange = () => set(field.value);
  }
  field.id = `param-${name}`;
  return make("label", capitalised(name.replaceAll("_", " ")), field, about && make("small", about));
}

function drawnGames() {
  const kindOf = (game) => (game.has_choices ? game.kind ?? "other games" : "games that play themselves");
  const kinds = [...new Set(now.games.toSorted((a, b) => b.has_choices - a.has_choices).map(kindOf))];
  const drawn = (game) => {
    const element = button("button", [game.title ?? game.name, make("small", game.about)], () => {
      byId("games").open = false;
      act({ act: "pick", game: game.name });
    });
    element.setAttribute("aria-current", game.name === now.picked);
    element.dataset.game = game.name;
    return element;
  };
  return kinds.flatMap((kind) => [make("h3", capitalised(kind)), make("div", now.games.filter((game) => kindOf(game) === kind).map(drawn))]);
}

function show(frame) {
  const focused = document.activeElement.id;
  now = frame;
  const { seats, params = [], games } = frame;
  document.body.dataset.stage = frame.stage;
  byId("title").textContent = frame.title ?? "houserules";
  document.title = `Host · ${frame.title ?? "houserules"}`;
  byId("controls").hidden = byId("seating").hidden = !seats;
  byId("local").hidden = !frame.is_local;
  byId("saved").textContent = frame.saved ? `Each move is saved in ${frame.saved}` : "";
  redraw(byId("alerts"), [frame.change, frame.trouble, frame.save_error], alerts);
  byId("games").hidden = games.length === 0;
  byId("games").open ||= !seats;
  byId("pick").textContent = seats ? "Pick another game" : "Pick a game";
  redraw(byId("kinds"), [games.length, frame.picked], drawnGames);
  byId("params").hidden = params.length === 0;
  redraw(byId("params"), params, () => [make("h2", "Parameters"), ...params.map(drawnParam)]);
  if (seats) {
    byId("status").textContent = status();
    redraw(byId("actions"), frame.stage, actions);
    redraw(byId("seats"), [seats.map(({ name, agent, link }) => [name, agent, link?.url]), frame.agents], () => [
      ...seats.map(drawnSeat),
      make("li.panel", make("h3", "For watching"), drawnLink(frame.watch, "for watching")),
    ]);
    seats.forEach((seat, index) => {
      const item = byId("seats").children[index];
      item.classList.toggle("awaited", seat.is_awaited);
      item.querySelector("h3 small").textContent = seat.link?.is_open ? "here" : "";
    });
  }
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

byId("params").onsubmit = (event) => event.preventDefault();
follow(show);
