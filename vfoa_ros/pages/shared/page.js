// Elements, the status line, keys and words, for every page.

export const $ = (id) => document.getElementById(id);

// Children that are strings stay text.
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(text, isProblem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", isProblem);
}

// Shows what goes wrong in the status line.
export const guarded =
  (action) =>
  async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (error.name !== "AbortError") say(error.message, true);
    }
  };

// The second click of a double click does nothing.
export function onClick(button, action) {
  const run = guarded(action);
  button.onclick = (event) => event.detail > 1 || run(event);
  return button;
}

// A button that `pressKeys` presses too.
export function keyButton(key, label, action, colour) {
  const button = element("button", { type: "button" }, element("span", {}, label));
  if (key) {
    button.setAttribute("aria-keyshortcuts", key);
    button.prepend(element("kbd", { ariaHidden: "true" }, key.toUpperCase()));
  }
  if (colour) button.style.setProperty("--colour", colour);
  button.classList.toggle("coloured", Boolean(colour));
  return onClick(button, action);
}

// A key presses the visible button that names it, once however long it is held.
export function pressKeys() {
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox], [type=range]), select");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    // By its place, since a French keyboard has its digits on Shift.
    const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
    const button = [...document.querySelectorAll("button[aria-keyshortcuts]")].find(
      (one) => one.getAttribute("aria-keyshortcuts").toLowerCase() === key && one.offsetParent,
    );
    if (!button) return;
    event.preventDefault();
    button.click();
  });
}

// 1 to 9 for the first of a list.
export const digit = (index) => (index < 9 ? String(index + 1) : "");

export function setOptions(select, names, chosen = select.value) {
  if (String(names) !== String([...select.options].map((option) => option.value))) {
    select.replaceChildren(...names.map((name) => new Option(name, name)));
  }
  select.value = names.includes(chosen) ? chosen : names[0];
}

export function clock(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  return `${Math.floor(rounded / 60)}:${rest}`;
}

// With a decimal point or comma. NaN for anything else.
export function parseNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

// Seconds, m:ss or h:mm:ss.
export function parseTime(text) {
  const seconds = text.split(":").reduce((sum, part) => 60 * sum + parseNumber(part), 0);
  if (!(seconds >= 0)) throw new Error(`"${text}" is not a time. Type it as 1:30, or as 90.`);
  return seconds;
}

export const percent = (share) => `${Math.round(100 * share)}%`;

// Okabe and Ito's colours, which stay apart with any colour vision, as in the report.
const COLOURS = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#6b4c9a",
  "#b8a900",
];
const GREYS = new Map([
  ["elsewhere", "#a9b2bb"],
  ["unseen", "#eceff2"],
  ["excluded", "#1c2733"],
  ["unsure", "#dde2e7"],
]);
const colours = new Map();

// A name keeps its colour for as long as the page is open.
export function colourOf(name) {
  if (!GREYS.has(name) && !colours.has(name)) colours.set(name, COLOURS[colours.size] ?? "#4a5866");
  return GREYS.get(name) ?? colours.get(name);
}

export function swatch(name) {
  const square = element("i", { className: "swatch" });
  square.style.background = colourOf(name);
  return square;
}

export const legend = (names) => names.map((name) => element("span", {}, swatch(name), name));
