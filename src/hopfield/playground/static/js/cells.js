// A picture is one byte a cell, from OFF to ON, with 0 for unknown. It is kept and sent as base64.

import { opening } from "./opening.js";

export const [UNKNOWN, OFF, MIDDLE, ON] = [0, 1, 128, 255];
export const { rows, columns, channels, size, grey } = opening.grid;

/** Whether all its weights can be written out, and whether one unit's can. */
export const isSmall = size <= opening.most_written;
export const hasSums = size <= opening.most_summed;

export function decode(text) {
  const bytes = atob(text);
  const cells = new Uint8Array(bytes.length);
  for (let cell = 0; cell < cells.length; cell++) cells[cell] = bytes.charCodeAt(cell);
  return cells;
}

export const encode = (cells) => btoa(String.fromCharCode(...cells));

export const blank = () => new Uint8Array(size).fill(OFF);

export const inverted = (cells) => cells.map((level) => level && ON + OFF - level);

export const snapped = (cells) => cells.map((level) => level && (level > MIDDLE ? ON : OFF));

export const hasShades = (cells) => cells.some((level) => level > OFF && level < ON);

export function withHalfHidden(cells) {
  const half = rows > 1 ? Math.ceil(rows / 2) * columns : Math.ceil(columns / 2);
  return cells.slice().fill(UNKNOWN, half * channels);
}

export const unitAt = ({ row, column }) => Math.min((row * columns + column) * channels, size - 1);

export const placeOf = (unit) => ({
  row: Math.floor(unit / channels / columns),
  column: Math.floor(unit / channels) % columns,
});

/** Set, in place, the cells that a round brush covers on its way between two places. */
export function stroke(cells, from, to, width, level) {
  const [down, across] = [to.row - from.row, to.column - from.column];
  const steps = Math.max(Math.abs(down), Math.abs(across), 1);
  for (let step = 0; step <= steps; step++) {
    const row = Math.round(from.row + (down * step) / steps);
    const column = Math.round(from.column + (across * step) / steps);
    dab(cells, row, column, width, level);
  }
}

function dab(cells, row, column, width, level) {
  // A brush of even width is centred on a corner of the cell.
  const [reach, offset] = [width >> 1, width % 2 ? 0 : 0.5];
  for (let y = Math.max(row - reach, 0); y <= Math.min(row + reach, rows - 1); y++) {
    for (let x = Math.max(column - reach, 0); x <= Math.min(column + reach, columns - 1); x++) {
      const first = (y * columns + x) * channels;
      const covered = Math.hypot(y - row - offset, x - column - offset) < width / 2;
      if (covered) cells.fill(level, first, first + channels);
    }
  }
}
