// Paints a grid of values that the library computed. Between its points it only interpolates.
import { h } from "../ui/dom.js";
import { extent } from "./scales.js";

const N_BANDS = 10;

/** Bands of equal value, in deepening tints of one colour. The first row of `rows` is at the bottom. */
export function contourMap(rows, colour, options) {
  const values = rows.flat();
  const [low, high] = extent(values);
  return paint(rows, options, [colour, colour], (corners, weights, pixel) => {
    let value = 0;
    for (let k = 0; k < 4; k++) value += weights[k] * values[corners[k]];
    pixel.region = Math.min(Math.max(Math.floor((N_BANDS * (value - low)) / (high - low)), 0), N_BANDS - 1);
    pixel.opacity = 0.06 + (0.84 * pixel.region) / (N_BANDS - 1);
  });
}

/** Each class in its colour, paler where its margin is thin. A border lies where the margins cancel. */
export function classMap(rows, marginRows, colours, options) {
  const [classes, margins] = [rows.flat(), marginRows.flat()];
  return paint(rows, options, [...colours, "var(--border)"], (corners, weights, pixel) => {
    let best = -Infinity;
    for (let k = 0; k < 4; k++) {
      let lead = 0;
      for (let m = 0; m < 4; m++) {
        lead += (classes[corners[m]] === classes[corners[k]] ? 1 : -1) * weights[m] * margins[corners[m]];
      }
      if (weights[k] && lead > best) [best, pixel.region] = [lead, classes[corners[k]]];
    }
    pixel.colour = pixel.region;
    pixel.opacity = 0.14 + 0.5 * Math.max(best, 0);
  });
}

// `shade` fills in a pixel from the four grid points around it. The last colour is for the regions' edges.
function paint(rows, { width, height = width, stepped = [false, false] }, colours, shade) {
  const [nAcross, palette] = [rows[0].length, colours.map(channels)];
  const [across, up] = [stops(nAcross, width, stepped[0]), stops(rows.length, height, stepped[1]).reverse()];
  const [image, above] = [new ImageData(width, height), new Int32Array(width)];
  const [corners, weights] = [new Int32Array(4), new Float64Array(4)];
  const pixel = { region: 0, colour: 0, opacity: 0 };
  for (let y = 0, offset = 0; y < height; y++) {
    for (let x = 0; x < width; x++, offset += 4) {
      for (let k = 0; k < 4; k++) {
        corners[k] = up[y].points[k >> 1] * nAcross + across[x].points[k & 1];
        weights[k] = up[y].weights[k >> 1] * across[x].weights[k & 1];
      }
      shade(corners, weights, pixel);
      const isEdge = (y > 0 && above[x] !== pixel.region) || (x > 0 && above[x - 1] !== pixel.region);
      above[x] = pixel.region;
      const colour = palette[isEdge ? palette.length - 1 : pixel.colour];
      for (let k = 0; k < 3; k++) image.data[offset + k] = colour[k];
      image.data[offset + 3] = 255 * (isEdge ? 1 : pixel.opacity);
    }
  }
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// For each pixel along an axis: the two grid points around it, and their weights. Levels have no between.
function stops(nPoints, nPixels, isStepped) {
  return Array.from({ length: nPixels }, (_, pixel) => {
    const share = (pixel + 0.5) / nPixels;
    const position = isStepped ? Math.floor(share * nPoints) : share * (nPoints - 1);
    const below = Math.floor(position);
    return { points: [below, Math.ceil(position)], weights: [1 - (position - below), position - below] };
  });
}

function channels(colour) {
  const probe = document.body.appendChild(h("span", { style: { color: colour } }));
  const values = getComputedStyle(probe).color.match(/\d+/g).map(Number);
  probe.remove();
  return values;
}
