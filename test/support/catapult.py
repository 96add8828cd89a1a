"""Catapult, the engine of chrome://tracing, as Debian ships it in golang-src."""

import contextlib
import json
import pathlib
import tempfile

from selenium.webdriver.support.wait import WebDriverWait

from browser import TIMEOUT_S, browser, serve

# Its folder differs between releases of Go.
GO = pathlib.Path("/usr/share/go")
ENGINE = "trace_viewer_full.html"
PAGE = """<!doctype html><script src="webcomponents.min.js"></script>
<link rel="import" href="trace_viewer_full.html"><body></body>"""

IMPORT = """
window.model = new tr.Model();
const options = new tr.importer.ImportOptions();
options.shiftWorldToZero = false;
new tr.importer.Import(model, options).importTraces([arguments[0]]);
const ns = ms => Math.round(ms * 1e6);
const span = (thread, s) => ({
    name: s.title, category: s.category, thread: thread.name || null, start: ns(s.start),
    duration: ns(s.duration), parent: s.parentSlice ? s.parentSlice.title : null, args: s.args});
const threads = model.getAllThreads();
return JSON.stringify({
    warnings: model.importWarnings.map(w => w.message),
    slices: threads.flatMap(t => t.sliceGroup.slices.map(s => span(t, s))),
    async: threads.flatMap(t => t.asyncSliceGroup.slices.map(s => span(t, s))),
    flows: model.flowEvents.map(f => ({
        name: f.title, from: f.startSlice.title, to: f.endSlice.title})),
    counters: model.getAllCounters().map(c => [c.name, c.series[0].samples.map(s => s.value)]),
});"""

# Only createElement and Polymer.dom bring the polyfilled elements to life.
SHOW = """
const view = document.createElement('tr-ui-timeline-view');
const container = document.createElement('track-view-container');
container.id = 'track_view_container';
view.style = 'position: absolute; inset: 0';
Polymer.dom(view).appendChild(container);
document.body.replaceChildren();
Polymer.dom(document.body).appendChild(view);
view.model = model;
view.builtPromise.then(() => {
    view.trackView.viewport.selectedFlowEvents = new Set(["flow"]);
    setTimeout(arguments[0], 1000);
});"""


class Viewer:
    def __init__(self, driver):
        self.driver = driver

    def read(self, text):
        """Gives the model's warnings, slices, async slices, flows and counters, in nanoseconds."""
        model = json.loads(self.driver.execute_script(IMPORT, text))
        return {**model, "counters": dict(model["counters"])}

    def screenshot(self, path):
        """Draws the trace that was read last."""
        self.driver.execute_async_script(SHOW)
        self.driver.save_screenshot(path)


@contextlib.contextmanager
def viewer():
    engine = next(GO.rglob(ENGINE), None)
    if not engine:
        raise FileNotFoundError(f"{GO} holds no {ENGINE}; install golang-src")
    with tempfile.TemporaryDirectory() as directory:
        for name in "webcomponents.min.js", ENGINE:
            pathlib.Path(directory, name).symlink_to(engine.with_name(name).resolve(strict=True))
        pathlib.Path(directory, "index.html").write_text(PAGE)
        with serve(directory) as url, browser() as driver:
            driver.get(url)
            WebDriverWait(driver, TIMEOUT_S, 0.05).until(
                lambda _: driver.execute_script("return !!window.tr?.importer?.Import"))
            yield Viewer(driver)
