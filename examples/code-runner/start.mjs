// Gets the code runner ready, whatever state the folder is in, and starts it.
import { bundle } from "./scripts/bundle.mjs";
import { buildCheckout, installPackages } from "./scripts/prepare.mjs";

buildCheckout();
installPackages();
await bundle();
process.setSourceMapsEnabled(true);
await import("./dist/server.mjs");
