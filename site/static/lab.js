// The threshold lab with no kernel. Each frame is a real run (see live_lab.py); only the prices are applied here.
const PRICED = { handoff: "escalated", wrong_action: "wrong", question: "questions", llm_call: "llm_calls" };
const whole = (number, signDisplay = "auto") =>
  number.toLocaleString("en", { maximumFractionDigits: 0, roundingMode: "halfEven", signDisplay });

// Five round steps that hold both ends, as in the notebook's charts.
function axis(low, high) {
  for (let power = 1; ; power *= 10) {
    for (const step of [power, 2 * power, 3 * power, 5 * power]) {
      const bottom = Math.floor(low / step) * step;
      if (bottom + 5 * step >= high) return [bottom, step];
    }
  }
}

function drawCosts(lab, reel, now, cost) {
  const tile = lab.querySelector(".sk-tile:last-child"), change = cost(now) - cost(reel.start);
  tile.querySelector("b").textContent = whole(cost(now));
  tile.lastElementChild.textContent = change ? whole(change, "always") : "as at first";

  const frames = reel.frames.filter((frame) => frame.counts.tickets), costs = frames.map(cost);
  const least = Math.min(...costs), ties = frames.filter((frame) => cost(frame) - least < 1e-6);
  const best = ties[ties.length >> 1], chart = lab.querySelector(".sk-chart");
  chart.previousElementSibling.innerHTML = ties.length === frames.length ? "The cost is the same everywhere"
    : `○ Cheapest: <b>${whole(least)}</b> at <b>${best.at > 1 ? "never" : best.at.toFixed(2)}</b>`;

  const [bottom, step] = axis(least, Math.max(...costs)), grid = [...chart.querySelectorAll("path")];
  grid.forEach((line, place) => (line.nextElementSibling.textContent = whole(bottom + place * step)));
  const floor = grid[0].getBBox(), rise = (grid[5].getBBox().y - floor.y) / 5;
  const place = (frame) => [floor.x + Math.min(frame.at, 1) * floor.width, floor.y + (rise * (cost(frame) - bottom)) / step];
  chart.querySelector("polyline").setAttribute("points", frames.map(place).join(" "));
  chart.querySelectorAll("circle").forEach((circle, which) => {
    [circle.cx.baseVal.value, circle.cy.baseVal.value] = place(which ? now : best);
  });
}

for (const lab of document.querySelectorAll(".site-lab")) {
  const reels = JSON.parse(lab.querySelector("script").textContent), controls = lab.elements;
  const fill = (pane, html) => (lab.querySelector(`[data-pane=${pane}]`).innerHTML = html);
  const price = (name) => Math.min(Math.max(Number(controls[name].value), 0), 1e6);
  const cost = ({ counts }) =>
    (1000 * Object.entries(PRICED).reduce((sum, [name, count]) => sum + price(name) * counts[count], 0)) / counts.tickets;
  let reel;

  function show(frame) {
    for (const [pane, lines] of Object.entries(frame.panes)) fill(pane, lines.map((at) => reel.lines[at]).join("\n"));
    if (frame.counts.tickets) drawCosts(lab, reel, frame, cost);
    controls.count.textContent = frame.changed.length;
    const items = frame.changed.map((at) => Object.assign(document.createElement("li"), { textContent: reel.lines[at] }));
    lab.querySelector(".site-changed").replaceChildren(...items);
  }

  function open() {
    reel = reels[controls.reel.selectedIndex];
    controls.slider.value = reel.start.at;
    fill("dots", reel.dots);
    show((reel.now = reel.start));
  }

  lab.addEventListener("input", ({ target }) => {
    if (target === controls.reel) return open();
    if (target === controls.slider) reel.now = reel.frames[Math.round(100 * target.value)];
    show(reel.now);
  });
  lab.addEventListener("reset", () => setTimeout(open)); // the form puts its prices back after this event
  lab.addEventListener("submit", (event) => event.preventDefault());
  open();
}
