import { render } from "preact";
import { App } from "./app.js";
import { listenForShortcuts } from "./shortcuts.js";
import { start } from "./state/app.js";

render(<App />, document.body);
listenForShortcuts();
start();
