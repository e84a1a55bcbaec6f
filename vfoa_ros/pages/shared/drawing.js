// SVG drawings: marks on the camera's picture, and the room from above.

import { colourOf } from "./page.js";

const FONT_PX = 14;

export function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Sets what the drawing spans, and returns the length of one screen pixel in its units.
export function span(svg, left, top, width, height) {
  svg.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
  return 1 / (svg.getScreenCTM()?.a || 1);
}

// Makes the drawing's units the camera's pixels, and shows the image in its <image>.
export function showPicture(svg, [width, height], url) {
  svg.style.aspectRatio = `${width} / ${height}`;
  span(svg, 0, 0, width, height);
  const attributes = { href: url ?? "", width, height, visibility: url ? "visible" : "hidden" };
  for (const [name, value] of Object.entries(attributes))
    svg.querySelector("image").setAttribute(name, value);
}

export function rectangle(parent, [left, top, right, bottom], attributes) {
  return add(parent, "rect", {
    x: left,
    y: top,
    width: right - left,
    height: bottom - top,
    ...attributes,
  });
}

export function line(parent, [x1, y1], [x2, y2], attributes) {
  return add(parent, "line", { x1, y1, x2, y2, ...attributes });
}

export const around = ([x, y], radius) => [x - radius, y - radius, x + radius, y + radius];
export const middle = ([left, top, right, bottom]) => [(left + right) / 2, (top + bottom) / 2];

const overlap = (a, b) =>
  Math.max(0, Math.min(a[2], b[2]) - Math.max(a[0], b[0])) *
  Math.max(0, Math.min(a[3], b[3]) - Math.max(a[1], b[1]));

// Writes each { text, box } at the nearest free place by its box, wholly inside the drawing.
export function label(layer, items, pixel) {
  const view = (layer.ownerSVGElement ?? layer).viewBox.baseVal;
  const height = 1.25 * FONT_PX * pixel;
  const taken = items.map(({ box }) => box).filter((box) => box[3] - box[1] < 2 * height);
  for (const { text, box, isAbove } of items.filter((item) => item.text)) {
    const node = add(layer, "text", { class: "label", "font-size": FONT_PX * pixel }, text);
    const width = Math.min(node.getComputedTextLength() + 6 * pixel, view.width);
    if (width === view.width) node.setAttribute("textLength", width - 6 * pixel);
    const places = [0, 1, 2, 3, 4, 5, 6, 7]
      .map((row) => [box[3] + row * height, box[1] - (row + 1) * height])
      .flatMap((tops) => (isAbove ? tops.reverse() : tops))
      .map((top) => {
        const x = Math.max(
          view.x,
          Math.min(middle(box)[0] - width / 2, view.x + view.width - width),
        );
        const y = Math.max(view.y, Math.min(top, view.y + view.height - height));
        return [x, y, x + width, y + height];
      });
    const covered = places.map((place) =>
      taken.reduce((sum, other) => sum + overlap(place, other), 0),
    );
    const best = covered.findIndex((area) => area <= Math.min(...covered) + pixel ** 2);
    taken.push(places[best]);
    node.setAttribute("x", places[best][0] + 3 * pixel);
    node.setAttribute("y", places[best][3] - 0.25 * height);
    if (best > 1)
      layer.prepend(line(layer, middle(box), middle(places[best]), { class: "leader" }));
  }
}

// `items` are { name, isPerson, colour } with, in metres to the right and ahead, a `floor` place
// or else a `ray` on which it lies, and perhaps a `gaze` direction and a place that it `looksAt`.
export function drawRoom(svg, items, halfFov) {
  // In centimetres, since browsers round very small font sizes. Ahead is up.
  const spot = ([right, ahead], scale = 100) => [scale * right, -scale * ahead];
  const spots = items.map((item) => (item.floor ? spot(item.floor) : spot(item.ray, 150)));
  // In steps of half a metre, so that the view holds still while people move.
  const extent = (values) => [
    Math.floor(Math.min(...values) / 50 - 0.5) * 50,
    Math.ceil(Math.max(...values) / 50 + 0.5) * 50,
  ];
  const [left, right] = extent([-70, 70, ...spots.map(([x]) => x)]);
  const [top, bottom] = extent([-150, 0, ...spots.map(([, y]) => y)]);
  svg.replaceChildren();
  const pixel = span(svg, left, top, right - left, bottom - top);

  const far = 100 * Math.min(Math.ceil((right - left + bottom - top) / 50), 100);
  const side = far * Math.tan(halfFov ?? 0);
  add(svg, "path", { class: "field", d: `M0 0L${-side} ${-far}H${side}Z` });
  let grid = "";
  for (let at = -far; at <= far; at += 100) grid += `M${at} ${-far}V${far}M${-far} ${at}H${far}`;
  add(svg, "path", { class: "grid", d: grid });
  items.forEach(({ floor, ray, gaze, looksAt, colour }, index) => {
    if (!floor) line(svg, [0, 0], spot(ray, far), { class: "ray", stroke: colour });
    if (looksAt) line(svg, spots[index], spot(looksAt), { class: "ray", stroke: colour });
    const tip = gaze && spot(gaze, 40).map((value, axis) => value + spots[index][axis]);
    if (tip) line(svg, spots[index], tip, { class: "gaze", stroke: colour });
  });
  rectangle(svg, around([0, 0], 6 * pixel), { class: "mark", fill: "#1c2733" });
  items.forEach(({ floor, isPerson, colour }, index) => {
    const shape = { class: "mark", fill: colour, rx: (isPerson ? 9 : 2) * pixel };
    if (floor) rectangle(svg, around(spots[index], 9 * pixel), shape);
  });
  const names = items.map(({ name, isPerson }, index) => ({
    text: name,
    isAbove: isPerson,
    box: around(spots[index], 9 * pixel),
  }));
  label(svg, [{ text: "camera", box: around([0, 0], 6 * pixel) }, ...names], pixel);
}

// Bars along a time axis. `looks` are [start, end, target]; the axis runs from `from` to `to`.
export function drawLooks(canvas, looks, from, to) {
  const { clientWidth, clientHeight } = canvas;
  [canvas.width, canvas.height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
  const pen = canvas.getContext("2d");
  const scale = canvas.width / (to - from);
  for (const [start, end, target] of looks) {
    if (end < from || start > to) continue;
    pen.fillStyle = colourOf(target);
    const left = Math.round((start - from) * scale);
    pen.fillRect(left, 0, Math.round((end - from) * scale) - left, canvas.height);
  }
}
