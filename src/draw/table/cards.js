"use strict";
// Cards and piles. `faces` has the face of each card that can be seen.
const SUIT_SIGNS = new Map([["clubs", "♣"], ["diamonds", "♦"], ["hearts", "♥"], ["spades", "♠"]]);
// A longer pile lies in a stack, and opens when it is tapped.
const MOST_SPREAD = { table: 8, player: 5 };
const MOST_SORTS = 20;

function suitOf(face) {
  const signs = face.kinds.map(([name]) => SUIT_SIGNS.get(name.toLowerCase()) ?? name);
  const place = signs.findIndex((sign) => /^[♣♦♥♠]$/.test(sign));
  return face.kinds.length === 2 && place >= 0 ? { sign: signs[place], rank: signs[1 - place] } : null;
}

function drawnCard(id, face, count = 1) {
  const suit = suitOf(face);
  let card;
  if (suit) {
    card = make("span.playing-card.pips", make("b", suit.rank), make("i", `${suit.sign}\ufe0e`));
    card.classList.toggle("red", "♦♥".includes(suit.sign));
  } else if (face.title.length <= 3 && face.texts.length === 0) {
    card = make("span.playing-card.plain", make("b", face.title));
  } else {
    // A number that the card's text speaks of is not shown twice.
    const numbers = face.numbers.filter(([name]) => !face.texts.some((text) => text.includes(name.replace(/s$/, ""))));
    card = make("span.playing-card.worded", make("b", capitalised(face.title)), face.texts.map((text) => make("small", text)),
      make("em", numbers.slice(0, 2).map(([name, number]) => make("span", `${name} ${number}`))));
    card.style.setProperty("--hue", (id * 67) % 360);
  }
  const words = suit ? face.kinds.map(([name]) => name).join(" of ") : [face.title, ...face.texts].join(": ");
  card.setAttribute("role", "img");
  card.setAttribute("aria-label", count > 1 ? `${count} times ${words}` : words);
  card.title = words;
  card.dataset.card = id;
  if (count > 1) card.dataset.count = count;
  return card;
}

// By their last field first, as a hand is held by suits.
function inOrder(cards, faces) {
  const key = (card) => [...faces[card].kinds.map(([, place]) => place).reverse(), card];
  return cards.toSorted((a, b) => key(a).map((part, index) => part - key(b)[index]).find(Boolean) ?? 0);
}

function spread(cards, faces, { isGrouped, isOffered }) {
  const shown = isGrouped ? inOrder([...new Set(cards)], faces) : cards;
  return make("span.spread", shown.map((id) => {
    const card = drawnCard(id, faces[id], isGrouped ? cards.filter((other) => other === id).length : 1);
    if (isOffered) card.dataset.spot = `card-${id}`;
    return card;
  }));
}

// `place` is "table" or "player". `open` shows all its cards.
function drawnPile(pile, faces, place, open) {
  const [isFaceDown, sorts] = [pile.cards.length === 0, new Set(pile.cards).size];
  const isLong = pile.count > MOST_SPREAD[place];
  const isSupply = isLong && place === "table" && sorts <= MOST_SORTS && 2 * sorts <= pile.count;
  const caption = make("figcaption", capitalised((place === "table" && pile.caption) || pile.name));
  if (!isFaceDown && (!isLong || isSupply || pile.is_offered)) {
    const cards = spread(pile.cards.toReversed(), faces, { isGrouped: isLong, isOffered: pile.is_offered });
    return make("figure.pile", cards, caption);
  }
  caption.append(" ", make("b", pile.count));
  if (isFaceDown) {
    const backs = Array.from({ length: Math.min(pile.count, 3) }, () => make("span.playing-card.back"));
    return make("figure.pile", make("span.stack", backs, make("span.unseen", "face down")), caption);
  }
  const stack = button("button.stack.thick", drawnCard(pile.cards[0], faces[pile.cards[0]]), open);
  stack.setAttribute("aria-label", `Look through the ${pile.name}`);
  return make("figure.pile", stack, caption);
}
