"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
	/** @type {string} */
	const command = vscode.workspace.getConfiguration("ww").get("path", "ww");
	client = new LanguageClient("ww", "WW", { command, args: ["lsp"] }, { documentSelector: [{ scheme: "file", language: "ww" }] });
	return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
