"use strict";
// What the host's page and a seat's page share. Every text of a game is set as text, so none is ever read as markup.
const byId = (id) => document.getElementById(id);
const LINK = location.pathname;
const SEAT_COLOURS = 12;
const MILLISECONDS_TO_RECONNECT = 1000;

// `name` is a tag, and perhaps classes: "span.name". Children that are null or false are left out.
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

function button(name, label, onclick) {
  return Object.assign(make(name, label), { onclick });
}

const seatClass = (seat) => `seat-${(seat - 1) % SEAT_COLOURS}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const listed = (names) => new Intl.ListFormat("en-GB").format(names);

// Fills an element only when its data has changed, so that focus, scrolling and half-typed text stay.
const drawnFrom = new WeakMap();
function redraw(element, data, children) {
  const text = JSON.stringify(data);
  if (drawnFrom.get(element) === text) return false;
  drawnFrom.set(element, text);
  element.replaceChildren(...[children()].flat().filter(Boolean));
  return true;
}

// Gives the reply, which has `error` if the request has failed.
async function request(path, body) {
  try {
    const options = body === undefined ? {} : { method: "POST", headers: { "Content-Type": "application/json" }, body };
    return await (await fetch(`${LINK}/${path}`, options)).json();
  } catch {
    return { error: "The table cannot be reached." };
  }
}

// Calls `show` with each frame. A browser has few connections for one server, so a hidden page gives its own up.
function follow(show) {
  let [source, retry, story, plan] = [null, null, [], ""];
  const connect = () => {
    source?.close();
    clearTimeout(retry);
    if (document.hidden) return;
    source = new EventSource(`${LINK}/events`);
    source.onmessage = (event) => {
      const frame = JSON.parse(event.data);
      story = story.slice(0, frame.kept).concat(frame.story);
      plan = frame.plan ?? plan;
      byId("offline").hidden = true;
      show({ ...frame.page, story, plan });
    };
    source.onerror = () => {
      source.close();
      byId("offline").hidden = false;
      retry = setTimeout(connect, MILLISECONDS_TO_RECONNECT);
    };
  };
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  connect();
}
