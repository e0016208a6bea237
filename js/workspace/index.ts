// What the package exports for apps that exchange files with their users.
export { attachmentHandler, nodeAttachmentHandler } from "./handler.js";
export { workspaceTools } from "./tools.js";
