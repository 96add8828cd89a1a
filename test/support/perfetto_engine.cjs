// Stands in for the web worker around Perfetto's trace processor, whose folder is the argument.
// Each line of input is a request in base64, and each line of output all the replies to one.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");
const vm = require("node:vm");

const read = name => fs.readFileSync(path.join(process.argv[2], name));

class FileRequest {
    open(method, name) {
        this.response = read(name);
    }

    send() {}
}

Object.assign(globalThis, {
    self: globalThis,
    location: {href: ""},
    importScripts() {},
    XMLHttpRequest: FileRequest,
});
console.log = console.warn = line => {
    if (!/^\s*(Loading trace|$)/.test(line))
        console.error(line);
};
vm.runInThisContext(read("engine_bundle.js").toString());

const replies = [];
const port = {postMessage: reply => replies.push(reply)};
globalThis.onmessage({data: port});
readline.createInterface({input: process.stdin}).on("line", line => {
    port.onmessage({data: Buffer.from(line, "base64")});
    process.stdout.write(`${Buffer.concat(replies.splice(0)).toString("base64")}\n`);
});
