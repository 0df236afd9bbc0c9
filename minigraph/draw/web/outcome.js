// What a run was asked for, and what came back.
import { h, section } from "./dom.js";

/**
 * Fetches beside their results, then the feeds and any error.
 * @param {RunData} run
 * @param {{ withFeeds: boolean }} options
 * @returns {Child[]}
 */
export function outcomeOf(run, { withFeeds }) {
  const errorType = h("span.mg-as-written", {}, run.error_type);
  return [
    pairList("mg-results", ["Fetches", "Result"], run.rows),
    withFeeds && run.feeds.length > 0 && pairList("mg-feeds", ["Feeds", "Value"], run.feeds),
    run.error && section(errorType, h("pre.mg-error", { role: "alert" }, run.error)),
  ];
}

/**
 * Each pair has a ruled row of its own, so that a name that wraps stays with its value.
 * @param {string} className
 * @param {string[]} headings
 * @param {string[][]} rows
 */
function pairList(className, headings, rows) {
  const titles = headings.map((heading) => h("div.mg-label", {}, heading));
  const lines = rows.map(([name, value]) =>
    h("div.mg-pair", {}, h("code", {}, name), h("code", {}, value)),
  );
  const element = h("div", {}, h("div.mg-pair", {}, titles), lines);
  element.classList.add(className);
  return element;
}
