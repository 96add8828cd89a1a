// Moments are in ms since 1970. They are shown in UTC, so that all readers of a page see the same.

// In seconds. Longer steps are whole days.
const CLOCK_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200];
const DAY_MS = 86400e3;

function dayAndClock(ms) {
  return new Date(Math.round(ms)).toISOString().slice(0, -1).split("T");
}

function spanName(start, end) {
  const digits = end - start < 1999 ? 12 : 8;
  const [[firstDay, from], [lastDay, to]] = [start, end].map(dayAndClock);
  return `${firstDay} ${from.slice(0, digits)} to ${lastDay === firstDay ? "" : lastDay + " "}` +
         `${to.slice(0, digits)} UTC`;
}

// The first label and each that starts a day have the day and the zone under them.
function labelTimes(plot, x, start, end) {
  const rough = Math.max((end - start) / 4.5, 1);
  const clockStep = CLOCK_STEPS.find(seconds => 1000 * seconds >= rough);
  const step = rough <= 500 ? roundStep(rough)
    : clockStep ? 1000 * clockStep : Math.ceil(rough / DAY_MS) * DAY_MS;
  let lastDay;
  for (const tick of multiples(step, start, end)) {
    const [day, clock] = dayAndClock(tick);
    plot.label(x(tick), clock.slice(0, step < 1000 ? 12 : step < 60e3 ? 8 : 5));
    if (day !== lastDay) {
      const hasRoom = !lastDay || x(start + step) - x(start) > 90;
      plot.add("text", {class: "day", x: Math.min(x(tick), PLOT.width - 42), y: PLOT.bottom + 27,
                        "text-anchor": "middle"}, hasRoom ? `${day} UTC` : day.slice(5));
    }
    lastDay = day;
  }
}

function duration(ns) {
  const seconds = Math.round(ns / 1e9), minutes = Math.floor(seconds / 60);
  return minutes < 2 ? figure(ns, "ns") : minutes < 60 ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
