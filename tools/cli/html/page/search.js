// What the search box understands: words, globs, label=value, and any of them after a "!".

const LABEL = /[{,]([^{,=]+)="((?:[^"\\]|\\.)*)"/g;

// Pairs of a name and a value.
function labelsOf(key) {
  const plain = value => value.replace(/\\(.)/g, (_, letter) => letter === "n" ? "\n" : letter);
  const labels = key.includes("{") ? [...key.slice(key.indexOf("{")).matchAll(LABEL)] : [];
  return labels.map(([, name, value]) => [name, plain(value)]);
}

// Neither the case nor the Unicode form of an accent tells texts apart.
function folded(text) {
  return visible(text).toLowerCase().normalize();
}

// Makes an item's `text`, which is what a search looks in.
function searchable(key, ...notes) {
  return {key, notes};
}

// Folding waits for the first search, so that a page with many stats opens quickly.
function prepared(text) {
  if (text.all === undefined) {
    const key = folded(text.key), [name] = key.split("{", 1);
    const notes = folded(text.notes.filter(Boolean).join(" "));
    Object.assign(text, {key, name, notes, labels: labelsOf(key), all: `${key} ${notes}`});
  }
  return text;
}

function codePoint(letter) {
  return `\\u{${letter.codePointAt(0).toString(16)}}`;
}

// A regular expression for one character of a glob: itself, a ? or a [set].
function globAtom(token) {
  const [, not, members] = token.match(/^\[([!^]?)(.+)\]$/su) ?? [];
  if (!members)
    return token === "?" ? "." : codePoint(token);
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)]
    .filter(([, low, high = low]) => low.codePointAt(0) <= high.codePointAt(0))
    .map(([, low, high = low]) => `${codePoint(low)}-${codePoint(high)}`);
  return `[${not && "^"}${ranges.join("")}]`;
}

// Each piece between stars takes its first match, so no glob can make the search backtrack.
function globTest(glob) {
  const pieces = ["^"];
  for (const token of glob.match(/\[[!^]?.[^\]]*\]|./gsu) ?? [])
    pieces.push(token === "*" ? "" : pieces.pop() + globAtom(token));
  pieces.push(pieces.pop() + "$");
  const patterns = pieces.map(piece => new RegExp(piece, "gsu"));
  return text => {
    let from = 0;
    return patterns.every(pattern => {
      pattern.lastIndex = from;
      const found = pattern.test(text);
      from = pattern.lastIndex;
      return found;
    });
  };
}

// A glob or a label also finds itself, since a name may hold any character.
function wordTest(word) {
  if (word.startsWith("!") && word.length > 1) {
    const unwanted = wordTest(word.slice(1));
    return text => !unwanted(text);
  }
  const [, label, value] = word.match(/^(\w+)="?(.*?)"?$/s) ?? [];
  const fits = globTest(label ? value || "*" : word), isGlob = /[*?[]/.test(word);
  if (!label)
    return ({all, key, name}) => all.includes(word) || isGlob && (fits(key) || fits(name));
  return ({labels, name, notes}) => name.includes(word) || notes.includes(word) ||
                                    labels.some(each => each[0] === label && fits(each[1]));
}

// A query is a list of tests. A label's value may hold spaces, inside quotes.
function parseSearch(text) {
  return (folded(text.replaceAll("\t", " ")).match(/(?:="[^"]*"|\S)+/g) ?? []).map(wordTest);
}

function matches(item, query) {
  return query.every(test => test(prepared(item.text)));
}
