// One person or target: its part of the scene file, and the fields that show it.

import { $, clock, colourOf, element, onClick, parseNumber } from "./shared/page.js";

const AXES = ["x", "y", "z"];
const SIDES = ["width", "height"];
const KEYS = {
  person: ["near", "box", "at_s"],
  thing: ["position", "size", "box", "at_s", "moves", "later"],
  hands: ["hands_of"],
};
const SHOWN_KEYS = Object.values(KEYS).flat();

const rounded = (values, digits) => values?.map((value) => Number(value.toFixed(digits)));
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const kindOf = ({ section, spec }) =>
  section === "people" ? "person" : spec.hands_of ? "hands" : "thing";

let rowsMade = 0;

export class Row {
  // `page` has the session, and what a row asks of the page: changed() and goTo(time).
  constructor(page, kind) {
    Object.assign(this, { page, kind, id: String(++rowsMade), spec: {}, saved: null, place: {} });
    this.removed = false;
    this.owner = null; // Of hands: a row, or a name that only the file has.
    this.colour = colourOf(this.id);
    this.element = $("row").content.firstElementChild.cloneNode(true);
    this.element.style.setProperty("--colour", this.colour);
    this.element.addEventListener("input", ({ target }) => this.edited(target));
    $("rows").append(this.element);
    this.show();
  }

  field(name) {
    return this.element.querySelector(`[name="${name}"]`);
  }

  get name() {
    return this.field("name").value.normalize().trim();
  }

  get positionKey() {
    return this.kind === "person" ? "near" : "position";
  }

  get position() {
    return this.spec[this.positionKey];
  }

  // [{ at_s, box }], the first one first.
  get boxes() {
    const { box, at_s = 0, later = [] } = this.spec;
    return box ? [{ at_s, box }, ...later] : [];
  }

  set boxes(boxes) {
    const [first, ...later] = boxes.toSorted((one, other) => one.at_s - other.at_s);
    this.update({ box: first?.box, at_s: first?.at_s, later: later.length ? later : null });
  }

  // What each kind keeps of the spec. The rest stays here, in case the kind is changed back.
  get entry() {
    const isKept = (key) =>
      KEYS[this.kind].includes(key) || (this.kind === this.kindInFile && !SHOWN_KEYS.includes(key));
    const spec = Object.fromEntries(Object.entries(this.spec).filter(([key]) => isKept(key)));
    if (this.kind === "hands") spec.hands_of = this.owner?.name ?? this.owner;
    if (this.kind === "hands" && this.kindInFile === "hands") spec.size = this.spec.size;
    // A seat forgives more than a box, which would prevail. A box serves its own recording.
    if (spec.near && this.isDrawn && this.page.session.kind !== "recording") spec.box = undefined;
    const section = this.kind === "person" ? "people" : "targets";
    return structuredClone({
      section,
      name: this.name,
      spec,
      saved: this.saved,
      removed: this.removed,
    });
  }

  // What is wrong with the fields, before the scene's own rules are asked.
  get problem() {
    if (this.removed) return null;
    if (this.kind === "hands") {
      const isGone =
        this.owner instanceof Row && (this.owner.removed || this.owner.kind !== "person");
      return !this.owner || isGone ? "Choose whose hands they are." : null;
    }
    const names = ["distance", ...AXES, ...(this.kind === "thing" ? SIDES : [])];
    const wrong = names.find(
      (name) => this.text(name) && Number.isNaN(parseNumber(this.text(name))),
    );
    if (wrong) return `"${this.text(wrong)}" is not a number. Type metres, as in 0.25.`;
    if (parseNumber(this.text("distance")) <= 0) return "The distance must be more than 0.";
    if (AXES.some((axis) => this.text(axis)) && !this.read(AXES)) return "Give all of x, y and z.";
    const isHalf =
      this.kind === "thing" && SIDES.some((side) => this.text(side)) && !this.read(SIDES);
    return isHalf ? "Give both width and height." : null;
  }

  // Takes over the file's entry, except for what was changed here since `sent` was.
  adopt({ mentions, ...entry }, sent = this.entry) {
    const now = this.entry;
    if (now.name === sent.name && now.name !== entry.name) this.field("name").value = entry.name;
    if (!this.saved && !sent.name) this.kind = kindOf(entry);
    const keys = now.section === sent.section ? Object.keys({ ...now.spec, ...entry.spec }) : [];
    const taken = keys.filter(
      (key) => same(now.spec[key], sent.spec[key]) && !same(now.spec[key], entry.spec[key]),
    );
    for (const key of taken) this.spec[key] = entry.spec[key];
    if (taken.includes("hands_of")) this.owner = entry.spec.hands_of;
    Object.assign(this, { saved: structuredClone(entry), kindInFile: kindOf(entry), mentions });
    if (taken.length) this.showNumbers();
    this.show();
  }

  // A key that is given no value is taken out.
  update(values) {
    for (const [key, value] of Object.entries(values)) this.spec[key] = value || undefined;
  }

  placeBy({ box, position, size }, time, isFurther = false) {
    const isFollowed = this.kind === "thing" && (this.spec.frame || this.spec.topic);
    if (isFollowed && !position) {
      throw new Error(
        `${this.name} follows ${isFollowed}, so a box cannot place it. Type its position.`,
      );
    }
    this.isDrawn = true;
    const isOneOfSeveral = isFurther || this.spec.later;
    const others = isOneOfSeveral
      ? this.boxes.filter(({ at_s }) => Math.abs(at_s - time) > 0.05)
      : [];
    if (!isFollowed) this.boxes = [...others, { at_s: time, box: rounded(box, 0) }];
    // A position would prevail over the boxes.
    this.placeAt(others.length ? null : position);
    if (this.kind === "thing") this.update({ size: this.position && rounded(size, 3) });
    this.showNumbers();
  }

  placeAt(position) {
    this.update({
      near: null,
      position: null,
      [this.positionKey]: position && rounded(position, 3),
    });
    this.showNumbers();
  }

  dropBoxes() {
    this.boxes = [];
    this.update({ moves: null });
  }

  edited({ name, value, checked }) {
    if (name === "kind") {
      const position = this.position;
      this.kind = value;
      this.placeAt(position);
    } else if (name === "moves") {
      this.update({ moves: checked });
    } else if (name === "owner") {
      this.owner = this.page.people().find((row) => row.id === value) ?? null;
    } else if (name === "distance") {
      this.moveAlongRay(parseNumber(value));
    } else if (AXES.includes(name)) {
      this.update({ [this.positionKey]: this.read(AXES) });
      if (this.position && !this.spec.moves) this.dropBoxes();
      this.showNumbers(["distance"]);
    } else if (SIDES.includes(name)) {
      this.update({ size: this.read(SIDES) });
    }
    this.page.changed();
  }

  moveAlongRay(distance) {
    if (this.position)
      this.lastRay = this.position.map((value) => value / Math.hypot(...this.position));
    const scaled = (values) =>
      distance > 0 && values
        ? rounded(
            values.map((v) => v * distance),
            3,
          )
        : null;
    this.update({ [this.positionKey]: scaled(this.place.direction ?? this.lastRay) });
    if (this.kind === "thing" && this.spec.box)
      this.update({ size: scaled(this.place.size_per_metre) });
    this.showNumbers([...AXES, ...SIDES]);
  }

  text(name) {
    return this.field(name).value.trim();
  }

  read(names) {
    const values = names.map((name) => parseNumber(this.text(name)));
    return values.every(Number.isFinite) ? values : null;
  }

  showNumbers(names = ["distance", ...AXES, ...SIDES]) {
    const [x, y, z] = this.position ?? [];
    const [width, height] = this.spec.size ?? [];
    const distance = this.position && Number(Math.hypot(x, y, z).toFixed(2));
    for (const name of names)
      this.field(name).value = { distance, x, y, z, width, height }[name] ?? "";
  }

  show() {
    const { spec, page } = this;
    this.element.dataset.kind = this.field("kind").value = this.kind;
    this.element.ariaLabel = this.name;
    this.element.classList.toggle("removed", this.removed);
    this.field("name").setAttribute("list", this.kind === "person" ? "roles" : "");
    this.field("draw").textContent =
      spec.box || this.position ? "Draw its box again" : "Draw its box";
    this.field("moves").checked = Boolean(spec.moves);
    this.field("moving").hidden = !spec.box;
    this.field("distance").disabled = !(
      spec.box ||
      this.position ||
      this.text("distance") ||
      this.lastRay
    );
    this.field("look").hidden = page.session.kind === "photo";
    SIDES.forEach(
      (side, axis) =>
        (this.field(side).placeholder = spec.box ? "" : page.session.default_size[axis]),
    );
    const where = this.position?.[2] < 0 ? "behind" : "from";
    const distance =
      this.position && `(${Math.hypot(...this.position).toFixed(1)} m ${where} the camera)`;
    this.field("measured").textContent =
      distance ?? (spec.box || this.kind === "person" ? "(optional)" : "");
    this.showTimes();

    const hidden = Object.entries(this.saved?.spec ?? {}).filter(
      ([key]) => !SHOWN_KEYS.includes(key),
    );
    const also = [
      ...hidden.map(([key, value]) => `${key}: ${value}`),
      ...(this.mentions ?? []),
    ].join("; ");
    const keeps = this.kind === this.kindInFile;
    this.field("also").textContent =
      also && `${keeps ? "Also in the file" : "Of its old kind"}: ${also}`;
    this.field("lost").textContent =
      `Saving removes ${this.name || "this row"}${also && `, with ${also}`}.`;
  }

  showTimes() {
    this.field("timing").hidden = this.page.session.kind !== "recording" || !this.spec.box;
    const times = this.boxes.map(({ at_s }) => at_s);
    if (same(times, this.timesShown)) return;
    this.timesShown = times;
    const buttons = times.map((time, index) => {
      const go = onClick(element("button", {}, `At ${clock(time, 1)}`), () => this.page.goTo(time));
      const drop = element("button", { ariaLabel: `Remove the box at ${clock(time, 1)}` }, "×");
      onClick(drop, () => {
        this.boxes = this.boxes.toSpliced(index, 1);
        this.field("later").focus();
        this.page.changed();
      });
      return element("span", { className: "chip" }, go, times.length > 1 ? drop : "");
    });
    this.field("times").replaceChildren(...buttons);
  }

  note(text, isProblem) {
    this.field("note").textContent = text ?? "";
    this.field("note").className = text && isProblem ? "problem" : "quiet";
  }
}
