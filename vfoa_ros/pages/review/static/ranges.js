// Each share with its range, and whether the coder may stop.

import { $, colourOf, element, percent } from "./shared/page.js";

const firstRanges = new Map();
let shown;

export function showRanges({ session, person: name, choices, shares: all }) {
  const shares = [...choices[name], "elsewhere"].flatMap((target) =>
    all.filter((row) => row.target === target),
  );
  const content = JSON.stringify([session, name, shares.map(({ target }) => target)]);
  // The same bars are kept, so that they are seen to shrink.
  if (content !== shown)
    $("ranges").replaceChildren(...shares.flatMap(({ target }) => rowOf(target)));
  shown = content;
  shares.forEach(({ target, share, share_low, share_high }, index) => {
    const key = JSON.stringify([session, name, target]);
    if (!firstRanges.has(key)) firstRanges.set(key, [share_low, share_high]);
    const [first, now, best] = $("ranges").querySelectorAll(".range")[index].children;
    for (const [bar, [low, high]] of [
      [first, firstRanges.get(key)],
      [now, [share_low, share_high]],
    ]) {
      Object.assign(bar.style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
    }
    best.style.left = `${100 * share}%`;
    const range = element(
      "span",
      { className: "quiet" },
      ` ${Math.round(100 * share_low)}–${percent(share_high)}`,
    );
    const figure = share === null ? ["not measured"] : [element("b", {}, percent(share)), range];
    $("ranges")
      .querySelectorAll(".figure")
      [index].replaceChildren(...figure);
  });
}

function rowOf(target) {
  const parts = ["first", "now", "best"].map((className) => element("i", { className }));
  const range = element("div", { className: "range" }, ...parts);
  range.style.setProperty("--colour", colourOf(target));
  return [element("span", {}, target), range, element("span", { className: "figure" })];
}

export function adviceWords({ answers, widest_range, usable, answers_needed, or_more }) {
  const given = `${answers || "No"} answer${answers === 1 ? "" : "s"}`;
  const widest = `${Math.round(100 * widest_range)} points`;
  if (usable) return `You can stop. ${given}, and no range is wider than ${widest}.`;
  return `${given} so far. The widest range spans ${widest}; ${or_more ? `it needs at least ${answers_needed} more` : `about ${answers_needed} more should do`}.`;
}
