// Every look of everyone, on which the coder picks a stretch.

import { drawLooks } from "./shared/drawing.js";
import { $, clock, element, guarded, legend, parseTime } from "./shared/page.js";

const LEAST_DRAG_PX = 5;
const SHORTEST_VIEW_S = 5;

let data; // { duration_s, looks: { person: [[start, end, target]] }, prompts, answers }
let view = { from: 0, length: 60 };
let selection; // { person, start_s, end_s }
let onSelect;

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const lookAt = (person, time) =>
  data.looks[person].findLast(([start]) => start <= time) ?? data.looks[person][0];

// With `isNew`, of another session.
export function showTimeline(timeline, person, isNew, whenSelected) {
  [data, onSelect] = [timeline, whenSelected];
  const people = Object.keys(data.looks);
  if (String(people) !== String([...$("lanes").children].map((lane) => lane.dataset.person))) {
    $("lanes").replaceChildren(...people.map(laneOf));
  }
  const targets = new Set(
    Object.values(data.looks).flatMap((looks) => looks.map((look) => look[2])),
  );
  $("legend").replaceChildren(...legend([...targets]));
  const prompts = data.prompts.map(
    ({ time_s, label, target }, index) => new Option(`${clock(time_s)} ${label || target}`, index),
  );
  $("prompts").replaceChildren(new Option("Jump to a prompt…", ""), ...prompts);
  $("prompts").hidden = !prompts.length;
  if (isNew || !data.looks[selection?.person]) selectLook(person, data.looks[person][0]);
  else select(selection);
}

export function select(next) {
  selection = {
    ...next,
    start_s: Math.max(next.start_s, 0),
    end_s: Math.min(next.end_s, data.duration_s),
  };
  const { person, start_s, end_s } = selection;
  if (end_s <= view.from || start_s >= view.from + view.length)
    view.from = start_s - view.length / 3;
  [$("from").value, $("to").value] = [clock(start_s, 2), clock(end_s, 2)];
  draw();
  const during = data.looks[person].filter(
    ([start, end]) => start < end_s - 0.01 && end > start_s + 0.01,
  );
  onSelect(selection, [...new Set(during.map((look) => look[2]))]);
}

const selectLook = (person, [start_s, end_s]) => select({ person, start_s, end_s });

function mark(className, start, end, text = "", { from, length } = view) {
  const made = element("i", { className }, text);
  made.style.left = `${(100 * (start - from)) / length}%`;
  if (end) made.style.width = `${(100 * (end - start)) / length}%`;
  return made;
}

function draw() {
  view.length = clamp(view.length, Math.min(SHORTEST_VIEW_S, data.duration_s), data.duration_s);
  view.from = clamp(view.from, 0, data.duration_s - view.length);
  const to = view.from + view.length;
  for (const lane of $("lanes").children) {
    const { person } = lane.dataset;
    const shows = (one) =>
      (one.person || person) === person &&
      one.time_s <= to &&
      (one.end_s ?? one.time_s) >= view.from;
    const [name, canvas] = lane.children;
    drawLooks(canvas, data.looks[person], view.from, to);
    lane.replaceChildren(
      name,
      canvas,
      ...data.prompts.filter(shows).map(({ time_s }) => mark("prompt", time_s, null, "▼")),
      ...data.answers.filter(shows).map(({ time_s, end_s }) => mark("answer", time_s, end_s)),
      ...(selection.person === person
        ? [mark("selection", selection.start_s, selection.end_s)]
        : []),
    );
  }
  const times = [0, 1, 2, 3, 4].map((step) =>
    clock(view.from + (step * view.length) / 4, view.length < 20 ? 1 : 0),
  );
  $("axis").replaceChildren(...times.map((time) => element("span", {}, time)));
  drawLooks($("overview").firstChild, data.looks[selection.person], 0, data.duration_s);
  $("window").style.left = `${(100 * view.from) / data.duration_s}%`;
  $("window").style.width = `${(100 * view.length) / data.duration_s}%`;
}

function shareAt(event, lane) {
  const { left, width } = lane.getBoundingClientRect();
  return clamp((event.clientX - left) / width, 0, 1);
}

function laneOf(person) {
  const lane = element("div", { className: "lane" }, element("b", {}, person), element("canvas"));
  lane.dataset.person = person;
  const timeAt = (event) => view.from + view.length * shareAt(event, lane);
  const stretchTo = (event) => {
    if (Math.abs(event.clientX - down.clientX) < LEAST_DRAG_PX) return null;
    const times = [timeAt(down), timeAt(event)].map((time) => Number(time.toFixed(2)));
    return { person, start_s: Math.min(...times), end_s: Math.max(...times) };
  };
  let down;
  lane.onpointerdown = (event) => {
    down = event;
    lane.setPointerCapture(event.pointerId);
  };
  lane.onpointermove = (event) => {
    if (!down) return;
    selection = stretchTo(event) ?? selection;
    draw();
  };
  lane.onpointerup = (event) => {
    if (!down) return;
    if (stretchTo(event)) select(stretchTo(event));
    else selectLook(person, lookAt(person, timeAt(event)));
    down = null;
  };
  lane.onpointercancel = () => {
    down = null;
    select(selection);
  };
  return lane;
}

function step(direction) {
  const { person, start_s } = selection;
  const looks = data.looks[person];
  const look =
    direction > 0
      ? looks.find(([start]) => start > start_s + 1e-3)
      : looks.findLast(([start]) => start < start_s - 1e-3);
  if (look) selectLook(person, look);
}

function zoom(factor) {
  const centre = clamp(selection.start_s, view.from, view.from + view.length);
  view = { from: centre - (centre - view.from) * factor, length: view.length * factor };
  draw();
}

export const selectLookOf = (person) => selectLook(person, lookAt(person, selection.start_s));

$("earlier").onclick = () => step(-1);
$("later").onclick = () => step(1);
$("zoom-in").onclick = () => zoom(1 / 2);
$("zoom-out").onclick = () => zoom(2);
$("overview").onclick = (event) => {
  const time = data.duration_s * shareAt(event, $("overview"));
  view.from = time - view.length / 2;
  selectLook(selection.person, lookAt(selection.person, time));
};
$("prompts").onchange = () => {
  const prompt = data.prompts[$("prompts").value];
  if (!prompt) return;
  $("prompts").value = "";
  $("prompts").blur();
  const person = data.looks[prompt.person] ? prompt.person : selection.person;
  select({ person, start_s: prompt.time_s, end_s: prompt.end_s });
};
$("stretch").onchange = guarded(({ target }) => {
  let [start_s, end_s] = [parseTime($("from").value), parseTime($("to").value)];
  if (start_s >= data.duration_s)
    throw new Error(`The recording ends at ${clock(data.duration_s, 1)}.`);
  // A new start is typed before its end.
  if (target.id === "from" && end_s <= start_s) end_s = start_s + 2;
  if (end_s <= start_s) throw new Error("The stretch must end after it starts.");
  select({ person: selection.person, start_s, end_s });
});
$("stretch").onkeydown = (event) => event.key === "Enter" && event.target.blur();
addEventListener("resize", () => $("timeline").hidden || draw());
