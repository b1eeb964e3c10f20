// From a site's one colour to those that the widget needs, each readable by WCAG's measure of contrast.

const [BLACK, WHITE] = [0, 1].map((level) => [level, level, level]);
// No ground in widget.css is nearer to mid-grey than these.
const [LIGHT_GROUND, DARK_GROUND] = [0.94, 0.17].map((level) => [level, level, level]);
const MIN_CONTRAST = 4.6; // 4.5, and some for rounding

/** Custom properties for any CSS colour, as resolved on `node`. Without one, the theme's stand. */
export function palette(colour, node) {
  if (!colour) return {};
  if (!CSS.supports("color", colour)) {
    console.warn(`Concierge: data-colour="${colour}" is not a CSS colour. Give one such as #17493d.`);
    return {};
  }
  const brand = channels(colour, node);
  return {
    "--brand": css(brand),
    "--on-brand": css(contrast(brand, WHITE) >= contrast(brand, BLACK) ? WHITE : BLACK),
    "--accent-on-light": css(readable(brand, LIGHT_GROUND, BLACK)),
    "--accent-on-dark": css(readable(brand, DARK_GROUND, WHITE)),
  };
}

/** Red, green and blue from 0 to 1. Opacity is dropped, as it would leave the contrast unknown. */
function channels(colour, node) {
  node.style.color = `color-mix(in srgb, ${colour}, ${colour})`;
  const numbers = getComputedStyle(node).color.match(/-?[\d.]+(e-?\d+)?/g);
  node.style.color = "";
  return numbers.slice(0, 3).map((number) => Math.min(1, Math.max(0, number)));
}

/** The colour, moved toward `extreme` no further than it must be. */
function readable(colour, ground, extreme) {
  let moved = colour;
  while (contrast(moved, ground) < MIN_CONTRAST)
    moved = moved.map((level, n) => level + (extreme[n] - level) / 25);
  return moved;
}

function contrast(...colours) {
  const levels = colours.map((colour) => luminance(colour) + 0.05);
  return Math.max(...levels) / Math.min(...levels);
}

function luminance(colour) {
  const [red, green, blue] = colour.map((level) =>
    level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function css(colour) {
  return `rgb(${colour.map((level) => Math.round(level * 255)).join(" ")})`;
}
