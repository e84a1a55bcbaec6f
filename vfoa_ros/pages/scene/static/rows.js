// One person or target: a row of fields, which is also where its values are kept.

const AXES = ["x", "y", "z"];
const SIDES = ["width", "height"];

export class Row {
  constructor(kind, entry) {
    this.kind = kind;
    this.savedAs = entry.saved_as ?? null;
    this.element = document.querySelector("#row").content.firstElementChild.cloneNode(true);
    this.field("name").value = entry.name ?? "";
    if (kind === "people") this.field("name").setAttribute("list", "roles");
    this.write(SIDES, entry.size);
    this.placeAt(entry.position);
    this.element.addEventListener("input", ({ target }) => this.edited(target.name));
    document.getElementById(kind).append(this.element);
  }

  field(name) {
    return this.element.querySelector(`[name="${name}"]`);
  }

  get name() {
    return this.field("name").value;
  }

  get entry() {
    return {
      name: this.name,
      saved_as: this.savedAs,
      position: this.read(AXES),
      size: this.read(SIDES),
    };
  }

  // What the fields lack, if they are only partly filled.
  get problem() {
    const filled = AXES.filter((axis) => this.field(axis).value).length;
    if (this.ray && !filled) return "Type the distance from the camera.";
    if (filled % AXES.length) return "Give all of x, y and z.";
    if (this.kind === "targets" && !this.read(SIDES)) return "Give both width and height.";
    return null;
  }

  isAt(position) {
    return this.read(AXES)?.every((value, axis) => Math.abs(value - position[axis]) < 0.01);
  }

  placeAt(position) {
    this.write(AXES, position);
    this.edited("x");
  }

  // A click gives a ray. The distance along it comes from depth, or is typed.
  placeAlong({ ray, distance, size_per_metre: sizePerMetre }) {
    this.ray = ray;
    this.sizePerMetre = sizePerMetre;
    this.write(["distance"], distance && [distance]);
    this.edited("distance");
  }

  edited(name) {
    if (name === "distance" && this.ray) {
      const distance = this.field("distance").valueAsNumber;
      const scaled = (values) => (distance > 0 ? values.map((value) => value * distance) : null);
      this.write(AXES, scaled(this.ray));
      if (this.sizePerMetre && distance > 0) this.write(SIDES, scaled(this.sizePerMetre));
    } else if (AXES.includes(name)) {
      const position = this.read(AXES);
      const distance = position && Math.hypot(...position);
      this.ray = distance ? position.map((value) => value / distance) : null;
      this.write(["distance"], distance && [distance]);
    }
    if (AXES.includes(name) || SIDES.includes(name)) this.sizePerMetre = null;
    this.field("distance").disabled = !this.ray;
  }

  read(names) {
    const values = names.map((name) => this.field(name).valueAsNumber);
    return values.every(Number.isFinite) ? values : null;
  }

  write(names, values) {
    names.forEach((name, index) => {
      this.field(name).value = values ? Number(values[index].toFixed(3)) : "";
    });
  }
}
