import "./drag.js";
import "./forms.js";
import "./keys.js";
import "./live.js";
import "./selection.js";
