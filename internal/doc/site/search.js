"use strict";

/** @typedef {{name: string, page: string, anchor: string, summary: string}} Entry */

const MOST_RESULTS = 50;
const input = /** @type {HTMLInputElement} */ (document.querySelector("header input"));
const results = /** @type {HTMLElement} */ (document.querySelector(".results"));

/**
 * Returns how well an entry fits: 0 is best, and -1 is not at all.
 * @param {Entry} entry
 * @param {string} query in lower case
 * @returns {number}
 */
function rank(entry, query) {
	const name = entry.name.toLowerCase();
	return [
		name === query || name.endsWith("." + query),
		name.startsWith(query) || name.includes("." + query),
		name.includes(query),
		entry.summary.toLowerCase().includes(query),
	].indexOf(true);
}

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function row(entry) {
	const link = document.createElement("a");
	link.href = "./" + encodeURIComponent(entry.page) + "#" + entry.anchor;
	link.textContent = entry.name;
	const item = document.createElement("li");
	item.append(link, entry.summary);
	return item;
}

input.addEventListener("input", () => {
	const query = input.value.trim().toLowerCase();
	/** @type {Entry[]} */
	const found = NAMES.filter(entry => rank(entry, query) >= 0).sort((a, b) => rank(a, query) - rank(b, query));
	results.replaceChildren(...(found.length > 0 ? found.slice(0, MOST_RESULTS).map(row) : ["Nothing matches."]));
	results.hidden = query === "";
});

results.addEventListener("click", () => { results.hidden = true; });

document.addEventListener("keydown", event => {
	if (event.key === "/" && document.activeElement !== input) {
		event.preventDefault();
		input.select();
	} else if (event.key === "Enter" && document.activeElement === input && !results.hidden) {
		results.querySelector("a")?.click();
	} else if (event.key === "Escape") {
		results.hidden = true;
	}
});
