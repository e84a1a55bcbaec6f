// The picture: what is drawn on it, and drawing a box by pointer or by keyboard.

import { add, label, line, middle, rectangle, showPicture, span } from "./shared/drawing.js";
import { $ } from "./shared/page.js";

const LEAST_DRAG_PX = 6;
const DOUBLE_CLICK_MS = 500;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const svg = $("picture");
let size = [1, 1];
let cursor = null; // Where the keyboard points.
let corner = null; // Where the box that is being drawn began.

const clamped = (pixel) => pixel.map((at, axis) => Math.min(Math.max(at, 0), size[axis]));
const boxOf = (a, b) =>
  [Math.min, Math.max].flatMap((pick) => [pick(a[0], b[0]), pick(a[1], b[1])]);

export function showImage(picture) {
  size = picture.size;
  showPicture(svg, size, picture.image);
  $("faces").replaceChildren();
}

export function showFaces(faces, onPick) {
  $("faces").replaceChildren();
  faces.forEach(({ box }, index) => {
    const name = `Face ${index + 1} from the left`;
    const face = rectangle($("faces"), box, {
      class: "face",
      rx: (box[2] - box[0]) / 2,
      tabindex: 0,
      role: "button",
      "aria-label": name,
    });
    face.onkeydown = (event) => {
      if (![" ", "Enter"].includes(event.key) || event.repeat) return;
      event.preventDefault();
      onPick([...middle(box), ...middle(box)]);
    };
  });
}

// `items` are { name, colour, box, isNow }.
export function showMarks(items) {
  const pixel = span(svg, 0, 0, ...size);
  $("marks").replaceChildren();
  for (const { box, colour, isNow } of items) {
    rectangle($("marks"), box, { class: isNow ? "outline" : "outline elsewhen", stroke: colour });
  }
  label(
    add($("marks"), "g"),
    items.map(({ name, box }) => ({ text: name, box })),
    pixel,
  );
}

export function cancelBox() {
  corner = null;
  showCursor(cursor);
}

function showCursor(at) {
  $("cursor").replaceChildren();
  if (corner) rectangle($("cursor"), boxOf(corner, at), { class: "outline" });
  if (!cursor) return;
  line($("cursor"), [cursor[0], 0], [cursor[0], size[1]], { class: "crosshair" });
  line($("cursor"), [0, cursor[1]], [size[0], cursor[1]], { class: "crosshair" });
}

// Calls back with left, top, right and bottom, which coincide for a click.
export function followDrawing(onBox) {
  const finish = (end) => {
    const box = boxOf(corner, end);
    cancelBox();
    onBox(box);
  };
  const pixelOf = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM().inverse(),
    );
    return [x, y];
  };
  const isNear = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < LEAST_DRAG_PX;
  let down, lastClick;
  svg.onpointerdown = (event) => {
    const pixel = pixelOf(event);
    if (event.button !== 0 || String(pixel) !== String(clamped(pixel))) return;
    event.preventDefault();
    svg.setPointerCapture(event.pointerId);
    [down, corner, cursor] = [event, pixel, null];
  };
  svg.onpointermove = (event) => down && corner && showCursor(clamped(pixelOf(event)));
  svg.onpointerup = (event) => {
    const start = down;
    down = null;
    if (!start || !corner) return;
    if (!isNear(start, event)) return finish(clamped(pixelOf(event)));
    const isSecond =
      lastClick &&
      isNear(lastClick, event) &&
      event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS;
    lastClick = event;
    if (isSecond) cancelBox();
    else finish(corner);
  };
  svg.onpointercancel = cancelBox;

  svg.addEventListener("focus", () => showCursor((cursor ??= middle([0, 0, ...size]))));
  svg.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (event.target !== svg || !(arrow || (event.key === "Enter" && !event.repeat))) return;
    event.preventDefault();
    cursor ??= middle([0, 0, ...size]);
    const step = size[0] / (event.shiftKey ? 320 : 40);
    if (arrow) cursor = clamped(cursor.map((at, axis) => at + step * arrow[axis]));
    else if (corner) return finish(cursor);
    else corner = cursor;
    showCursor(cursor);
  };
}
