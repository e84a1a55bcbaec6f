// What the page does when it is drawn on and typed in.

import { cancelBox, followDrawing, showFaces, showImage, showMarks } from "./picture.js";
import { Row } from "./rows.js";
import { drawRoom, middle } from "./shared/drawing.js";
import { $, clock, guarded, onClick, parseTime, say } from "./shared/page.js";
import { ask, inTurn } from "./shared/requests.js";

const ROLES = ["child", "therapist"];

let picture, faces; // `faces` is a promise, since they take longer than the picture.
let rows = [];
let about = { row: null, isChanged: false };
let placing = null; // { row, isFurther, looks }: what the next box or click is for.
let [edits, editsSaved, newestLayout, newestPicture] = [0, 0, 0, 0];
let triedToSave = false;

const present = () => rows.filter((row) => !row.removed);
const people = () => present().filter((row) => row.kind === "person");
const page = { session: null, people, goTo, changed: guarded(changed) };

function changed(news = "Not saved yet.") {
  edits++;
  say(news);
  return redraw();
}

function draft() {
  return {
    entries: rows.map((row) => row.entry),
    about: about.isChanged ? (about.row?.name ?? "") : null,
  };
}

// The row from the file that a new row is being named after.
function namesake(row) {
  if (row.saved || row.removed || !row.spec.box) return undefined;
  const known = present().filter((other) => other.saved && other.kind !== "hands");
  return known.find((other) => other.name.toLowerCase() === row.name.toLowerCase());
}

// Returns the first row that cannot be saved.
async function redraw() {
  const [turn, laidOut] = [++newestLayout, [...rows]];
  showRows();
  const { places, problems } = await ask("lay_out", { draft: draft() });
  const faults = laidOut.map((row, index) => row.problem ?? problems[index]);
  if (turn === newestLayout) {
    laidOut.forEach((row, index) => {
      row.place = places[index];
      // A row that is only unfinished has done nothing wrong, until Save is pressed.
      const isUnfinished = !row.name || /^(Give|Draw|Choose)/.test(faults[index]);
      if (namesake(row)) row.note(`Press Enter to move ${namesake(row).name} here.`, false);
      else row.note(faults[index], triedToSave || !isUnfinished);
    });
    draw();
  }
  const first = faults.findIndex(Boolean);
  return first < 0 ? null : { row: laidOut[first], text: faults[first] };
}

function showRows() {
  const choose = (select, chosen, none) => {
    const options = people().map((row) => new Option(row.name || "(no name yet)", row.id));
    select.replaceChildren(new Option(typeof chosen === "string" ? chosen : none, ""), ...options);
    select.value = people().includes(chosen) ? chosen.id : "";
  };
  for (const row of rows) {
    row.show();
    if (row.kind === "hands") choose(row.field("owner"), row.owner, "(choose)");
  }
  choose($("about"), about.row, "the child, or else the first person");
  $("empty").hidden = rows.length > 0;
  const roles = new Set([
    ...people()
      .filter((row) => row.saved)
      .map((row) => row.name),
    ...ROLES,
  ]);
  if (String([...roles]) !== String([...$("roles").options].map((option) => option.value))) {
    $("roles").replaceChildren(...[...roles].map((name) => new Option(name)));
  }
}

function draw() {
  const placed = present().filter((row) => row.kind !== "hands");
  const marks = placed.map((row) => {
    const { name, colour, boxes } = row;
    const isFixed = row.position && !row.spec.moves && !(row.kind === "person" && boxes.length);
    if (isFixed) return { name, colour, box: row.place.box, isNow: true };
    const { at_s, box } =
      boxes.findLast((timed) => timed.at_s <= picture.time_s + 0.05) ?? boxes[0] ?? {};
    const stays = row.kind === "thing" && !row.spec.moves;
    return { name, colour, box, isNow: stays || Math.abs(at_s - picture.time_s) < 0.05 };
  });
  showMarks(marks.filter((mark) => mark.box));
  const spots = placed.map(({ name, colour, kind, place }) => ({
    ...place,
    name,
    colour,
    isPerson: kind === "person",
  }));
  drawRoom(
    $("top"),
    spots.filter((spot) => spot.floor || spot.ray),
    picture.half_fov,
  );
}

function addRow(kind) {
  const row = new Row(page, kind);
  rows.push(row);
  row.field("name").onchange = guarded(() => settleName(row));
  onClick(row.field("draw"), () => setPlacing({ row }));
  onClick(row.field("later"), () => setPlacing({ row, isFurther: true }));
  onClick(row.field("look"), () => setPlacing({ row, looks: [] }));
  for (const [button, next] of [
    ["remove", "undo"],
    ["undo", "remove"],
  ]) {
    onClick(row.field(button), () => {
      row.removed = button === "remove";
      if (placing?.row === row) setPlacing(null);
      row.show();
      row.field(next).focus();
      return changed();
    });
  }
  return row;
}

function dropRow(row) {
  rows = rows.filter((other) => other !== row);
  row.field("name").onchange = null;
  row.element.remove();
}

// Drawing a box and typing a name from the file says where that person or thing is today.
function settleName(row) {
  const known = namesake(row);
  if (!known) {
    const isRole = !row.saved && row.kind === "thing" && ROLES.includes(row.name.toLowerCase());
    return isRole ? row.edited({ name: "kind", value: "person" }) : null;
  }
  known.placeBy({ ...row.spec, position: row.position }, row.spec.at_s ?? 0);
  dropRow(row);
  return changed(`Moved ${known.name}. Not saved yet.`);
}

// Shows the file as it is now, and keeps what was changed since `sent`, a Map of rows to entries.
function adopt(scene, sent) {
  const entries = new Map(scene.entries.map((entry) => [entry.name, entry]));
  for (const [row, entry] of sent) {
    const saved = !entry.removed && entries.get(entry.name);
    if (saved) row.adopt(saved, entry);
    else if (JSON.stringify(row.entry) === JSON.stringify(entry)) dropRow(row);
    else row.saved = null;
    if (saved) entries.delete(entry.name);
  }
  for (const entry of entries.values()) addRow("thing").adopt(entry);
  const named = (name) => people().find((row) => row.saved?.name === name) ?? name;
  for (const row of rows) if (typeof row.owner === "string") row.owner = named(row.owner);
  if (!about.isChanged) about.row = named(scene.about);
}

async function save() {
  triedToSave = true;
  const fault = await redraw();
  if (fault) {
    fault.row.field("name").focus();
    throw new Error(`Not saved. ${fault.row.name || "The row without a name"}: ${fault.text}`);
  }
  const [sent, editsSent, aboutSent] = [new Map(rows.map((row) => [row, row.entry])), edits, about];
  const { scene, backup } = await ask("save", { draft: draft() });
  if (about === aboutSent) about = { ...about, isChanged: false };
  [editsSaved, triedToSave] = [editsSent, false];
  adopt(scene, sent);
  await redraw();
  const copy = backup ? ` The old file is kept as ${backup}.` : "";
  say(edits === editsSaved ? `Saved.${copy}` : "The last change is not saved yet.");
}

function showPicture(taken) {
  picture = taken;
  showImage(picture);
  $("time").value = clock(picture.time_s, 1);
  $("slider").value = picture.time_s;
  draw();
  faces = ask("faces", { time_s: picture.time_s }).then((found) => {
    if (picture !== taken) return [];
    showFaces(found.faces, onBox);
    $("notes").textContent = found.note;
    return found.faces;
  });
}

async function goTo(time) {
  const turn = ++newestPicture;
  const taken = await ask("take", { time_s: time });
  if (turn === newestPicture) showPicture(taken);
}

function setPlacing(next) {
  placing = next;
  cancelBox();
  for (const row of rows) row.element.classList.toggle("active", row === placing?.row);
  $("cancel").hidden = !placing;
  $("hint").textContent = hint();
  if (placing) $("picture").focus();
}

function hint() {
  if (!placing)
    return "Drag a box around a person's head or around a thing, or click a marked face.";
  const name = placing.row.name || "it";
  if (placing.isFurther)
    return `Go to a time at which ${name} is somewhere else, and drag a box around it.`;
  if (!placing.looks)
    return `Drag a box around ${placing.row.kind === "person" ? "the head of " : ""}${name}.`;
  const where = placing.looks.length ? "from a spot a metre or more to the side" : "from one spot";
  const how = page.session.kind === "live" ? "take a new picture while" : "go to a time when";
  const step = `Look ${placing.looks.length + 1} of 2`;
  return `${step}: ${how} someone looks at ${name} ${where}, then click their face.`;
}

async function addLook(face) {
  if (!face) throw new Error("Click inside a marked face.");
  const { row, looks } = placing;
  say("Reading the gaze…");
  const reply = await ask("look", { time_s: picture.time_s, near: face.position, earlier: looks });
  if (placing?.looks !== looks) return say("Cancelled.");
  if (!reply.position) {
    setPlacing({ row, looks: [reply.look] });
    return say("The first look is noted.");
  }
  row.dropBoxes();
  row.placeAt(reply.position);
  setPlacing(null);
  const within = (Math.ceil(10 * reply.within_m) / 10).toFixed(1);
  return changed(
    `Placed. Nine times in ten, ${row.name || "it"} is within ${within} m of this spot.`,
  );
}

const holds = ([left, top, right, bottom], [x, y]) =>
  left <= x && x <= right && top <= y && y <= bottom;

// The face under a click, or the only one in a box.
function faceIn(box, found) {
  if (box[0] !== box[2] && box[1] !== box[3]) {
    const inside = found.filter((face) => holds(box, middle(face.box)));
    return inside.length === 1 ? inside[0] : undefined;
  }
  const apart = (face) => Math.hypot(...middle(face.box).map((at, axis) => at - box[axis]));
  return found
    .filter((face) => holds(face.box, box))
    .sort((one, other) => apart(one) - apart(other))[0];
}

async function place(box) {
  const { time_s, has_depth } = picture;
  const face = faceIn(box, await faces);
  if (placing?.looks) return addLook(face);
  const isClick = box[0] === box[2] && box[1] === box[3];
  const isAtFace = ({ spec }) =>
    (spec.at_s ?? 0) === time_s && holds(spec.box ?? [], middle(face.box));
  const named = face && isClick && !placing && people().find(isAtFace);
  if (named) return named.field("name").focus();

  const kind = placing?.row.kind ?? (face ? "person" : "thing");
  // A recording finds a person by the box. Any other picture only shows where they will sit.
  const isSeat = kind === "person" && page.session.kind !== "recording";
  const spot =
    kind === "person" && face
      ? { box: isClick ? face.box : box, position: isSeat || has_depth ? face.position : null }
      : await ask("locate", { time_s, box });
  const row = placing?.row ?? addRow(kind);
  row.placeBy(spot, time_s, placing?.isFurther);
  setPlacing(null);
  row.show();
  row.field(row.name ? "draw" : "name").focus({ preventScroll: Boolean(row.name) });
  return changed();
}

const onBox = guarded((box) => inTurn(() => place(box)));

function connectControls() {
  for (const kind of ["person", "thing", "hands"]) {
    onClick($(`add-${kind}`), () => {
      const row = addRow(kind);
      if (kind !== "hands") setPlacing({ row });
      row.field("name").focus();
      return changed();
    });
  }
  $("about").oninput = guarded(() => {
    about = { row: people().find((row) => row.id === $("about").value), isChanged: true };
    return changed();
  });
  $("cancel").onclick = () => setPlacing(null);
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    placing?.row.field("name").focus();
    setPlacing(null);
  });
  $("slider").oninput = () => ($("time").value = clock($("slider").valueAsNumber, 1));
  $("slider").onchange = guarded(() => goTo($("slider").valueAsNumber));
  $("moment").onsubmit = guarded((event) => {
    event.preventDefault();
    return goTo(parseTime($("time").value));
  });
  onClick($("save"), () => inTurn(save));
  onClick($("close"), () =>
    inTurn(async () => {
      if (edits !== editsSaved && !confirm("Close without saving?")) return;
      await ask("close");
      [editsSaved, onresize] = [edits, null];
      for (const part of document.querySelectorAll("main, header button")) part.hidden = true;
      say("Closed. You can close this tab.");
    }),
  );
  onbeforeunload = (event) => (edits === editsSaved ? undefined : event.preventDefault());
  onresize = draw;
  followDrawing(onBox);
}

await guarded(async () => {
  const session = (page.session = await ask("start"));
  $("file").textContent = session.file;
  $("moment").hidden = session.kind === "photo";
  for (const id of ["slider", "time", "length"]) $(id).hidden = session.kind === "live";
  $("slider").max = session.duration_s;
  $("length").textContent = `of ${clock(session.duration_s, 1)}`;
  $("take").textContent = session.kind === "live" ? "Take a new picture" : "Go";
  for (const part of document.querySelectorAll("main, #save, #close")) part.hidden = false;
  showPicture(session.picture);
  adopt(session.scene, new Map());
  setPlacing(null);
  connectControls();
  say("");
  await redraw();
})();
