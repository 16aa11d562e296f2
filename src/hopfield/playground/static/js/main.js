// The page. Each panel wires itself to the signals in state.js; the server does the mathematics.

import "./board.js";
import "./charts.js";
import "./gallery.js";
import "./header.js";
import "./pen.js";
import "./player.js";
import "./settings.js";
import "./tools.js";
import "./verdict.js";
import "./weights.js";
