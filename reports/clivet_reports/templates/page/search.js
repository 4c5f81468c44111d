// What the words in the search box ask for: CLIs, versions, and text in any of its forms.
import { report } from "./common.js";

const texts = new WeakMap();

function stem(word) {
  const shorter = word.replace(/(?:ations?|ions?|ings?|ies|ed|es|al|ly|s|e|y)$/, "");
  return shorter.length < 3 ? word : shorter.replace(/(?<=..)(.)\1$/, "$1");
}

function textOf(claim) {
  if (!texts.has(claim)) {
    const parts = [
      [claim.id, claim.topic, claim.claim, claim.limits, claim.basis],
      claim.rows.map((row) => row.via),
      claim.remarks.map((remark) => remark.cause),
      claim.notes.map((note) => note.reference),
    ];
    texts.set(claim, parts.flat().join(" ").toLowerCase());
  }
  return texts.get(claim);
}

// `2.1` is every 2.1.x, `0.16` is 0.160 to 0.169 unless there is a 0.16.x.
function versionsLike(word) {
  if (!/^v?\d+\./.test(word)) return [];
  const start = word.replace(/^v/, "");
  const like = Object.values(report.clis)
    .flat()
    .filter((version) => version.startsWith(start));
  const whole = like.filter((version) => !/\d/.test(version.charAt(start.length)));
  return whole.length ? whole : like;
}

export function parseSearch(text) {
  const words = text
    .toLowerCase()
    .split(/[\s,]+|(?<=\w)@/)
    .filter(Boolean);
  const isCli = (word) => Object.hasOwn(report.clis, word ?? "");
  // As in "Claude Code" and "Codex CLI".
  const isRestOfName = (word, index) => /^(code|cli)$/.test(word) && isCli(words[index - 1]);
  const stems = words
    .filter((word, index) => !(isCli(word) || isRestOfName(word, index) || versionsLike(word)[0]))
    .map(stem);
  return {
    clis: words.filter(isCli),
    versions: new Set(words.flatMap(versionsLike)),
    fits: (claim) => stems.every((each) => textOf(claim).includes(each)),
  };
}
