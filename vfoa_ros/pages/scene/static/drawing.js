// The picture with its marks, and the room from above.

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

// Empties the drawing, and returns the length of one screen pixel in its units.
function reset(svg, left, top, width, height) {
  svg.replaceChildren();
  svg.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
  return 1 / svg.getScreenCTM().a;
}

function rectangle(svg, kind, [x, y], [width, height]) {
  return add(svg, "rect", { class: kind, x: x - width / 2, y: y - height / 2, width, height });
}

function mark(svg, kind, [x, y], name, pixel) {
  if (kind === "people") add(svg, "circle", { class: kind, cx: x, cy: y, r: 6 * pixel });
  else rectangle(svg, kind, [x, y], [11 * pixel, 11 * pixel]);
  // Near an edge, a name runs inward.
  const view = svg.viewBox.baseVal;
  const across = (x - view.x) / view.width;
  const anchor = across < 0.12 ? "start" : across > 0.88 ? "end" : "middle";
  add(svg, "text", { x, y: y + 22 * pixel, "font-size": 14 * pixel, "text-anchor": anchor }, name);
}

// `placed` lists { kind, name, floor, pixel, box }.
export function drawPicture(svg, picture, placed) {
  const [width, height] = picture.size;
  const pixel = reset(svg, 0, 0, width, height);
  add(svg, "image", { href: picture.image, width, height });
  for (const face of picture.faces) {
    add(svg, "circle", { class: "face", cx: face.pixel[0], cy: face.pixel[1], r: face.radius });
  }
  for (const item of placed.filter((item) => item.pixel)) {
    rectangle(svg, "outline", item.pixel, item.box);
    mark(svg, item.kind, item.pixel, item.name, pixel);
  }
}

export function drawDrag(svg, start, end) {
  svg.querySelector("#drag")?.remove();
  const middle = start.map((value, axis) => (value + end[axis]) / 2);
  const size = start.map((value, axis) => Math.abs(value - end[axis]));
  rectangle(svg, "outline", middle, size).id = "drag";
}

export function drawTopView(svg, picture, placed) {
  // In centimetres, since browsers round very small font sizes. Ahead is up.
  const spots = placed.map(({ floor: [right, ahead] }) => [100 * right, -100 * ahead]);
  const xs = [-100, 100, ...spots.map(([x]) => x)];
  const ys = [-200, 0, ...spots.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs) - 50, Math.min(...ys) - 50];
  const [width, height] = [Math.max(...xs) + 50 - left, Math.max(...ys) + 50 - top];
  const pixel = reset(svg, left, top, width, height);

  const far = 100 * Math.min(Math.ceil((width + height) / 50), 100);
  const side = far * Math.tan(picture.half_fov);
  add(svg, "path", { class: "field", d: `M0 0L${-side} ${-far}H${side}Z` });
  let grid = "";
  for (let at = -far; at <= far; at += 100) grid += `M${at} ${-far}V${far}M${-far} ${at}H${far}`;
  add(svg, "path", { class: "grid", d: grid });
  mark(svg, "camera", [0, 0], "camera", pixel);
  placed.forEach((item, index) => mark(svg, item.kind, spots[index], item.name, pixel));
}
