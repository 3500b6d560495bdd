"use strict";
// Search, filters and copy buttons. The page is complete without them.
const form = document.querySelector(".filters");
const search = form.querySelector("input");
const menus = [...form.querySelectorAll("select")];
const tasks = [...document.querySelectorAll("[data-keys]")];
const texts = new Map();

// The task's own words, and not the page's.
function textOf(task) {
  if (!texts.has(task)) {
    const parts = task.querySelectorAll("[data-search], .facts dd, .spans .text, .edit span, .uses .path");
    texts.set(task, [...parts].map((part) => part.textContent).join("\n").toLowerCase());
  }
  return texts.get(task);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = menus.map((menu) => menu.value).filter(Boolean);
  let shown = 0;
  for (const task of tasks) {
    const keys = task.dataset.keys.split(" ");
    const fits = wanted.every((key) => keys.includes(key)) && words.every((word) => textOf(task).includes(word));
    task.hidden = !fits;
    shown += fits;
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector("[data-keys]:not([hidden])");
  }
  const count = shown ? `${shown.toLocaleString("en")} of ${tasks.length.toLocaleString("en")} shown` : "No task matches";
  form.querySelector("[role=status]").textContent = words.length || wanted.length ? count : "";
}

function clear() {
  for (const field of [search, ...menus]) field.value = "";
  filter();
}

// A link must lead to its target even if a filter hides it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  target?.querySelector(":scope > .whole")?.setAttribute("open", "");
  if (!target?.closest("[hidden]")) return;
  clear();
  target.scrollIntoView();
}

async function copy(button, command) {
  getSelection().selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

for (const command of document.querySelectorAll(".command pre")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", () => copy(button, command));
  command.after(button);
}
form.addEventListener("input", () => {
  filter();
  const list = form.parentElement;
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
});
form.addEventListener("reset", clear);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
// Going back restores the fields after this script has run, and fires no input event.
addEventListener("pageshow", () => setTimeout(filter));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === search) return;
  event.preventDefault();
  search.focus();
});
form.hidden = tasks.length < 2;
reveal(location.hash);
