"use strict";
// Changes the board that board.html has drawn. The replay and the table both use this.

function svgElement(name, attributes, text = "") {
  const element = document.createElementNS(document.querySelector(".board").namespaceURI, name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  element.textContent = text;
  return element;
}

// A face that is among those shown is left as it is.
function showFaces(cells, faces, shown = []) {
  faces.forEach((face, index) => {
    if (face === shown[index]) return;
    const cell = cells[index];
    cell.setAttribute("class", `cell ${face.class}`);
    cell.firstElementChild.textContent = face.hint;
    const texts = face.texts.map((it) => svgElement("text", { class: it.class, transform: it.transform, "font-size": it.size }, it.text));
    cell.lastElementChild.replaceChildren(...texts);
  });
}

function showTokens(tokens) {
  const group = document.querySelector(".tokens");
  if (!group) return;
  while (group.children.length > tokens.length) group.lastElementChild.remove();
  tokens.forEach((token, index) => {
    const element = group.children[index] ?? group.appendChild(svgElement("g", {}));
    element.setAttribute("class", `token ${token.class}`);
    element.style.transform = `translate(${token.at[0]}px,${token.at[1]}px) scale(${token.scale})`;
    element.replaceChildren(svgElement("circle", { r: 9.4 }), svgElement("text", { "font-size": token.size }, token.label));
  });
}

