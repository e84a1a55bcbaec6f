// What the page does when it is clicked on and typed in.

import { drawDrag, drawPicture, drawTopView } from "./drawing.js";
import { connect } from "./requests.js";
import { Row } from "./rows.js";

const KINDS = ["people", "targets"];
const LEAST_DRAG_PX = 6;
const $ = (id) => document.getElementById(id);

let ask, session, picture;
let rows = [];
let removed = [];
let unsaved = false;
let placing = null; // { row, looks }: the row that the next click is for; `looks` if by looking.
let newestLayout = 0;

function say(text, isProblem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", isProblem);
}

const guarded = (action) => async (event) => {
  try {
    await action(event);
  } catch (error) {
    say(error.message, true);
  }
};

const rowsOf = (kind) => rows.filter((row) => row.kind === kind);

function draft() {
  const entries = KINDS.map((kind) => [kind, rowsOf(kind).map((row) => row.entry)]);
  return { ...Object.fromEntries(entries), removed };
}

async function redraw(news = "") {
  const turn = ++newestLayout;
  const names = KINDS.map((kind) => rowsOf(kind).map((row) => row.name));
  const layout = await ask("lay_out", draft());
  if (turn !== newestLayout) return;
  const placed = KINDS.flatMap((kind, k) =>
    layout[kind].map((spot, index) => ({ ...spot, kind, name: names[k][index] })),
  ).filter((item) => item.floor);
  drawPicture($("picture"), picture, placed);
  drawTopView($("top"), picture, placed);
  const problem = rows.map((row) => row.problem).find(Boolean) ?? layout.problem;
  $("save").disabled = Boolean(problem);
  say([news, problem].filter(Boolean).join(" ") || (unsaved ? "Not saved yet." : ""), !!problem);
}

function changed(news) {
  unsaved = true;
  return redraw(news);
}

function addRow(kind, entry = { size: kind === "targets" ? session.default_size : null }) {
  const row = new Row(kind, entry);
  rows.push(row);
  row.element.oninput = guarded(() => changed());
  row.field("name").onchange = guarded(() => handOverRole(row));
  row.field("click").onclick = () => setPlacing({ row });
  row.field("look").onclick = () => setPlacing({ row, looks: [] });
  row.field("look").hidden = session.kind === "photo";
  row.field("remove").onclick = guarded(() => {
    removeRow(row);
    return changed();
  });
  return row;
}

function removeRow(row) {
  if (row.savedAs) removed.push(row.savedAs);
  if (placing?.row === row) setPlacing(null);
  rows = rows.filter((other) => other !== row);
  row.element.remove();
}

// Clicking a face and typing a name from the file says where that person sits today.
async function handOverRole(row) {
  const known = rowsOf("people").find((other) => other.savedAs && other.name === row.name);
  if (row.kind !== "people" || row.savedAs || !known || !row.entry.position) return;
  known.placeAt(row.entry.position);
  row.field("name").onchange = null;
  removeRow(row);
  await changed(`Moved ${known.name}.`);
}

function showDraft(saved) {
  for (const row of rows) row.element.remove();
  [rows, removed, unsaved] = [[], [], false];
  for (const kind of KINDS) for (const entry of saved[kind]) addRow(kind, entry);
  const roles = new Set([...saved.people.map((entry) => entry.name), "child", "therapist"]);
  $("roles").replaceChildren(...[...roles].map((name) => new Option(name)));
  setPlacing(null);
}

function showPicture(taken) {
  picture = taken;
  $("time").value = Number(picture.time_s.toFixed(2));
  $("notes").textContent = picture.notes.join(" ");
}

function setPlacing(next) {
  placing = next;
  for (const row of rows) row.element.classList.toggle("active", row === placing?.row);
  $("cancel").hidden = !placing;
  $("hint").textContent = hint();
  if (placing) scrollTo(0, 0);
}

function hint() {
  if (!placing) return "Click a face to name a person. Click a target, or drag a box around it.";
  const name = placing.row.name || "it";
  if (!placing.looks) return `Click on ${name} in the picture.`;
  const where = placing.looks.length ? "from a spot a metre or more to the side" : "from one spot";
  const how = session.kind === "live" ? "take a new picture while" : "go to a time when";
  const step = `Look ${placing.looks.length + 1} of 2`;
  return `${step}: ${how} someone looks at ${name} ${where}, then click their face.`;
}

async function addLook(face) {
  if (!face) throw new Error("Click inside a marked face.");
  const { row, looks } = placing;
  say("Reading the gaze…");
  const answer = await ask("look", { near: face.position, earlier: looks });
  if (!answer.position) {
    setPlacing({ row, looks: [answer.look] });
    return say("The first look is noted.");
  }
  row.placeAt(answer.position);
  setPlacing(null);
  return changed(`Placed, give or take ${answer.error_m.toFixed(1)} m. Check it from above.`);
}

// The circles of two heads that are close together overlap.
function faceAt([x, y]) {
  const apart = ({ pixel }) => Math.hypot(pixel[0] - x, pixel[1] - y);
  const around = picture.faces.filter((face) => apart(face) < face.radius);
  return around.sort((one, other) => apart(one) - apart(other))[0];
}

async function clicked(start, end) {
  const face = start === end ? faceAt(end) : undefined;
  if (placing?.looks) return addLook(face);
  const named = face && !placing && rowsOf("people").find((row) => row.isAt(face.position));
  if (named) return named.field("name").focus();
  const kind = placing?.row.kind ?? (face ? "people" : "targets");
  const onFace = kind === "people" && face;
  const spot = onFace ? null : await ask("locate", { start, end });
  const row = placing?.row ?? addRow(kind);
  if (onFace) row.placeAt(face.position);
  else row.placeAlong(spot);
  setPlacing(null);
  if (!row.name) row.field("name").focus();
  else if (!row.entry.position) row.field("distance").focus();
  return changed();
}

function followPointer(svg) {
  let down = null;
  const pixelOf = (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM().inverse(),
    );
    return [x, y];
  };
  const clamped = (pixel) => pixel.map((at, axis) => Math.min(Math.max(at, 0), picture.size[axis]));
  svg.onpointerdown = (event) => {
    const pixel = pixelOf(event);
    if (event.button !== 0 || String(pixel) !== String(clamped(pixel))) return;
    event.preventDefault();
    svg.setPointerCapture(event.pointerId);
    down = { pixel, x: event.clientX, y: event.clientY };
  };
  svg.onpointermove = (event) => down && drawDrag(svg, down.pixel, clamped(pixelOf(event)));
  svg.onpointerup = guarded((event) => {
    if (!down) return null;
    const { pixel, x, y } = down;
    down = null;
    const dragged = Math.hypot(event.clientX - x, event.clientY - y) >= LEAST_DRAG_PX;
    return clicked(pixel, dragged ? clamped(pixelOf(event)) : pixel);
  });
}

function connectButtons() {
  for (const kind of KINDS) {
    $(`add-${kind}`).onclick = guarded(() => {
      addRow(kind).field("name").focus();
      return changed();
    });
  }
  $("cancel").onclick = () => setPlacing(null);
  $("moment").onsubmit = guarded(async (event) => {
    event.preventDefault();
    say("Fetching the picture…");
    showPicture(await ask("take", { time_s: $("time").valueAsNumber }));
    await redraw();
  });
  $("save").onclick = guarded(async () => {
    const { draft: saved, backup } = await ask("save", draft());
    showDraft(saved);
    await redraw(backup ? `Saved. The old file, with its comments, is ${backup}.` : "Saved.");
  });
  $("close").onclick = guarded(async () => {
    if (unsaved && !confirm("Close without saving?")) return;
    await ask("close");
    unsaved = false;
    onresize = null;
    for (const element of document.querySelectorAll("main, button")) element.remove();
    say("Closed. You can close this tab.");
  });
  onbeforeunload = (event) => (unsaved ? event.preventDefault() : undefined);
  onresize = guarded(() => redraw());
}

await guarded(async () => {
  ask = await connect();
  session = await ask("start");
  $("file").textContent = session.file;
  $("moment").hidden = session.kind === "photo";
  $("time-label").hidden = session.kind === "live";
  $("take").textContent = session.kind === "live" ? "Take a new picture" : "Go";
  for (const element of document.querySelectorAll("main, #save, #close")) element.hidden = false;
  showPicture(session.picture);
  showDraft(session.draft);
  followPointer($("picture"));
  connectButtons();
  await redraw();
})();
