// Loops a clip. The browser gets single pictures, so it can show whatever `vfoa analyze` reads.

import { add, around, label, rectangle, span } from "./shared/drawing.js";
import { $, clock, colourOf, say } from "./shared/page.js";
import { stream } from "./shared/requests.js";

const HOLD_MS = 600; // The picture stands still at the moment that is asked about.
const LONGEST_LOOP_S = 8; // A longer stretch plays faster.
const CLIPS_KEPT = 4;

const clips = new Map();
let playing = null; // { clip, person, moment, index, due }
let wanted = []; // The clips to fetch, the most pressing first.
let fetching = null;
let isPaused = false;

function clipOf(request) {
  const key = JSON.stringify(request);
  const clip = clips.get(key) ?? { request, frames: [], isWhole: false };
  clips.delete(key);
  clips.set(key, clip);
  if (clips.size > CLIPS_KEPT) clips.delete(clips.keys().next().value);
  return clip;
}

// One at a time, since two would make the decoder jump back and forth.
async function fetchNext() {
  const clip = wanted.find((one) => !one.isWhole);
  if (fetching?.clip === clip) return;
  fetching?.stop.abort();
  const mine = (fetching = clip && { clip, stop: new AbortController() });
  if (!clip) return;
  const frames = (clip.frames = []);
  try {
    for await (const frame of stream("clip", clip.request, mine.stop.signal)) {
      const image = frame.image && Object.assign(new Image(), { src: frame.image });
      await image?.decode();
      frames.push({ ...frame, image });
    }
  } catch (error) {
    if (fetching !== mine) return;
    say(error.message, true);
  }
  if (fetching !== mine) return;
  clip.isWhole = true;
  fetchNext();
}

// `request` is { session, start_s, end_s }. `moment` is the time that is asked about, if any.
export function play(request, person, moment) {
  playing = request && { clip: clipOf(request), person, moment, index: -1, due: 0 };
  wanted = request ? [playing.clip] : [];
  // The last question's picture must never stand beside this one.
  for (const canvas of [$("video"), $("face")]) canvas.getContext("2d").reset();
  $("overlay").replaceChildren();
  $("no-picture").hidden = true;
  $("tick").hidden = moment === undefined;
  if (request) $("tick").style.left = shareOf(moment);
  setPaused(false);
  fetchNext();
  advance(performance.now());
}

// Resolves when the clip that plays has something to show.
export async function firstPicture() {
  while (playing && !playing.clip.frames.length && !playing.clip.isWhole) {
    await new Promise((resume) => setTimeout(resume, 20));
  }
}

export function prefetch(request) {
  wanted = [...wanted.slice(0, 1), clipOf(request)];
  fetchNext();
}

// After names have changed.
export function forgetClips() {
  clips.clear();
}

function shareOf(time) {
  const { start_s, end_s } = playing.clip.request;
  return `${(100 * (time - start_s)) / (end_s - start_s)}%`;
}

function momentIndex() {
  const { clip, moment } = playing;
  const index = clip.frames.findIndex((frame) => frame.time_s >= moment - 0.035);
  return index < 0 && clip.isWhole && moment !== undefined ? clip.frames.length - 1 : index;
}

function advance(now) {
  if (!playing || now < playing.due) return;
  const { frames, isWhole, request } = playing.clip;
  let index = playing.index + 1 < frames.length ? playing.index + 1 : isWhole ? 0 : playing.index;
  if (isPaused) index = momentIndex() < 0 ? Math.max(playing.index, 0) : momentIndex();
  if (index === playing.index || !frames[index]) return;
  const [frame, next] = [frames[index], frames[index + 1] ?? frames[index - 1]];
  const speed = Math.max(1, (request.end_s - request.start_s) / LONGEST_LOOP_S);
  const isMoment = index === momentIndex();
  playing.index = index;
  // Half a screen refresh early, since the next one to come is late by that much on average.
  playing.due =
    now -
    8 +
    (isMoment ? HOLD_MS : (1000 * Math.abs((next ?? frame).time_s - frame.time_s)) / speed);
  $("screen").classList.toggle("at-moment", isMoment);
  $("played").style.width = shareOf(frame.time_s);
  $("time").textContent =
    clock(frame.time_s, 1) + (speed > 1.05 ? ` at ${speed.toFixed(1)} times the speed` : "");
  draw(frame);
}

function draw({ image, size, heads, things }) {
  const [video, overlay] = [$("video"), $("overlay")];
  [video.width, video.height] = image ? [image.width, image.height] : [video.width, video.height];
  if (image) video.getContext("2d").drawImage(image, 0, 0);
  overlay.replaceChildren();
  const pixel = span(overlay, 0, 0, ...size);
  const names = things.map(({ name, box }) => ({ text: name, box }));
  for (const { name, box } of things)
    rectangle(overlay, box, { class: "thing", stroke: colourOf(name) });
  for (const { name, at, radius } of heads) {
    names.unshift({ text: name, box: around(at, name === playing.person ? radius : 0.7 * radius) });
    if (name === playing.person)
      add(overlay, "circle", { class: "ring", cx: at[0], cy: at[1], r: radius });
  }
  $("no-picture").hidden = Boolean(image);
  label(overlay, names, pixel);
  drawFace(
    image,
    size,
    heads.find(({ name }) => name === playing.person),
  );
}

function drawFace(image, size, head) {
  const face = $("face");
  [face.width, face.height] = [2 * face.clientWidth, 2 * face.clientHeight];
  if (!image || !face.height) return;
  const pen = face.getContext("2d");
  if (!head) {
    Object.assign(pen, {
      font: "28px system-ui, sans-serif",
      fillStyle: "#c3cad1",
      textAlign: "center",
    });
    return pen.fillText(
      `${playing.person} was not found here`,
      face.width / 2,
      face.height / 2,
      face.width,
    );
  }
  // It follows the head slowly, or it would shake with every error of the tracker.
  const aim = [...head.at, head.radius].map((value) => (value * image.width) / size[0]);
  playing.aim = aim.map((value, axis) => 0.15 * value + 0.85 * (playing.aim?.[axis] ?? value));
  const [x, y, radius] = playing.aim;
  const reach = (radius * face.width) / face.height;
  pen.drawImage(image, x - reach, y - radius, 2 * reach, 2 * radius, 0, 0, face.width, face.height);
}

function setPaused(paused) {
  isPaused = paused;
  $("pause").lastChild.textContent = paused ? "Play" : "Pause";
  if (playing) playing.due = 0;
}

$("pause").onclick = () => setPaused(!isPaused);
addEventListener("resize", () => playing && (playing.index = -1));
requestAnimationFrame(function tick(now) {
  advance(now);
  requestAnimationFrame(tick);
});
