// Names and figures as the page shows them.

const FONTS = {
  name: '11px ui-monospace, "DejaVu Sans Mono", monospace',
  plain: "11px system-ui, sans-serif",
};
const ruler = document.createElement("canvas").getContext("2d");

/** Spells out the characters that are invisible, or would reorder the text around a name. */
function visible(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
                      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function widthOf(text, font) {
  if (ruler.chosen !== font) ruler.font = ruler.chosen = font;
  return ruler.measureText(text).width;
}

/** Drops the middle of a name, since generated names differ at their ends. */
function shortened(text, width, font = FONTS.name) {
  if (text.length <= width && widthOf(text, font) <= width) return text;
  const front = [...text.slice(0, width)];
  const back = [...text.slice(-width)];
  for (let kept = Math.min(front.length >> 1, Math.ceil(width / 8)); kept > 0; --kept) {
    const short = `${front.slice(0, kept).join("")}\u2026${back.slice(-kept).join("")}`;
    if (widthOf(short, font) <= width) return short;
  }
  return "\u2026";
}

function wrapped(text, width, mostLines) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    const stays =
        lines.length === mostLines || (lines.length && widthOf(longer, FONTS.plain) <= width);
    if (stays)
      lines[lines.length - 1] = longer;
    else
      lines.push(word);
  }
  return lines.map((line) => shortened(line, width, FONTS.plain));
}

/** Such as "12.6 MB". */
function withPrefix(count, unit = "") {
  const power = Math.min(Math.max(Math.floor(Math.log10(count / 0.9995) / 3), 0), 6);
  const digits = Number((count / 1000 ** power).toPrecision(3));
  return `${digits} ${["", ..."kMGTPE"][power]}${unit}`.trim();
}

function duration(micros) {
  if (micros >= 1e6) return `${(micros / 1e6).toFixed(2)} s`;
  if (micros >= 1e3) return `${(micros / 1e3).toFixed(2)} ms`;
  return `${micros.toFixed(micros < 10 ? 2 : 1)} \u00b5s`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const typeOf = (tensor) => visible(`${tensor.dtype}[${tensor.shape.join(", ")}]`);
const describeTensor = (tensor) => `${visible(tensor.name)}: ${typeOf(tensor)}`;

function describeSchedule({skeleton, lanes, grain, split, stream, team}) {
  if (skeleton === "library") return skeleton;
  const parts = [skeleton, counted(lanes, "lane"), `grain ${grain}`];
  if (team) parts.push(`teams of ${team}`);
  return [...parts, split && "split reduction", stream && "streaming stores"].filter(Boolean).join(
      ", ");
}

/** The first items, described, and then how many are left. */
function firstOf(items, most, describe) {
  if (items.length <= most + 1) return items.map(describe);
  return [...items.slice(0, most).map(describe), `and ${items.length - most} more`];
}
