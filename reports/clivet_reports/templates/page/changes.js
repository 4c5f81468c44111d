// What differs between two versions, and what each release changed.
import { addressOf, view } from "./address.js";
import {
  byId,
  cellOf,
  h,
  isPublished,
  isVerdict,
  plural,
  report,
  sentence,
  settingOf,
  stateOf,
  story,
  verbatim,
} from "./common.js";
import { copyable } from "./detail.js";
import { cellButton, claimHead } from "./matrix.js";

const RANKS = { breakage: "Likely breakage", changed: "Changed", new: "New" };
const MOST_NAMED = 5;

const linesOf = (cli) =>
  report.claims.flatMap((claim) =>
    claim.rows
      .filter((row) => row.clis[cli] && settingOf(row) === view.setting)
      .map((row) => ({ claim, row, cli })),
  );

function releasesOf(cli) {
  const all = report.releases.filter((release) => release.cli === cli);
  const platform = all.find((each) => view.setting.endsWith(` ${each.platform}`)) ?? all[0];
  return all.filter((release) => release.platform === platform.platform);
}

// Those that were run in this setting, or surveyed.
function versionsOf(cli) {
  const seen = new Set(releasesOf(cli).flatMap((release) => [release.before, release.after]));
  for (const { row } of linesOf(cli))
    for (const cell of row.clis[cli].cells) seen.add(cell.version);
  return (report.clis[cli] ?? []).filter((version) => seen.has(version));
}

// The CLI and versions that the address names, or else the newest two.
export function chosenPair() {
  const clis = Object.keys(report.clis);
  const cli = view.cli || (clis.find((each) => versionsOf(each).length > 1) ?? clis[0]);
  const versions = versionsOf(cli);
  const published = versions.filter(isPublished);
  const to = versions.includes(view.to) ? view.to : (published.at(-1) ?? versions.at(-1));
  const earlier = versions.slice(0, versions.indexOf(to)).findLast(isPublished);
  const from = versions.includes(view.from) ? view.from : (earlier ?? versions[0]);
  return { cli, versions, from, to };
}

function differ({ claim }, before, after) {
  if (before.outcome !== after.outcome) return true;
  const [one, other] = [before, after].map((cell) => claim.details[cell.detail].failed);
  return one !== other && `${one}` !== `${other}`;
}

const isTrouble = (cell) => ["fails", "flaky"].includes(stateOf(cell));

function compareVerdicts(cli, from, to) {
  const found = { changes: [], compared: 0, leftOut: 0 };
  for (const line of linesOf(cli)) {
    const [before, after] = [from, to].map((version) => cellOf(line.row.clis[cli], version));
    if (isVerdict(before) && isVerdict(after)) {
      found.compared += 1;
      if (differ(line, before, after)) found.changes.push({ ...line, before, after });
    } else if (before || after) found.leftOut += 1;
  }
  found.changes.sort((one, other) => isTrouble(other.after) - isTrouble(one.after));
  return found;
}

function verdictRow(change) {
  const { claim, before, after } = change;
  const failing = after.outcome === "holds" ? before : after;
  const { known, reason } = claim.details[failing.detail];
  const told = story(after) ?? (after.outcome === "holds" ? "holds" : after.outcome);
  const head = claimHead(change, h("span", { class: `tag ${stateOf(after)}` }, told));
  head.append(
    h("p", { class: "why" }, failing === before && "Before: ", verbatim(known || reason)),
  );
  const cell = ({ version }) => h("td", {}, cellButton({ ...change, version }));
  return h("tr", {}, head, cell(before), cell(after));
}

function verdictsPart(cli, from, to) {
  const { changes, compared, leftOut } = compareVerdicts(cli, from, to);
  const said = compared
    ? `${changes.length} of ${plural(compared, "verdict")} changed.`
    : "No claim has a current verdict on both versions.";
  const heads = ["claim", from, to].map((text) => h("th", { scope: "col" }, text));
  const table = () =>
    h(
      "table",
      { "aria-label": "Changed verdicts" },
      h("thead", {}, h("tr", {}, heads)),
      h("tbody", {}, changes.map(verdictRow)),
    );
  const note = leftOut > 0 && ` Left out, with no verdict on one side or both: ${leftOut}.`;
  return h(
    "section",
    { id: "verdicts" },
    h("h2", {}, "Verdicts"),
    h("p", {}, said, note),
    changes.length > 0 && table(),
  );
}

function undoes(later, earlier) {
  const isMirror = later.before === earlier.after && later.after === earlier.before;
  const cameAndWent = (later.finding.rank === "new") !== (earlier.finding.rank === "new");
  return isMirror && (later.before !== later.after || cameAndWent);
}

// The findings of each release on the way, less what a later one undid.
function chainedFindings(releases) {
  const byKey = new Map();
  for (const release of releases) {
    for (const finding of release.findings) {
      for (const item of finding.items) {
        const change = { ...item, finding, release: release.after };
        const earlier = byKey.get(item.key) ?? [];
        const undone = earlier.findLastIndex(
          (each) => each.release !== change.release && undoes(change, each),
        );
        byKey.set(item.key, undone < 0 ? [...earlier, change] : earlier.toSpliced(undone, 1));
      }
    }
  }
  const left = Map.groupBy([...byKey.values()].flat(), (change) => change.finding);
  const findings = [...left].map(([finding, items]) => ({ ...finding, items }));
  return findings.sort((one, other) => other.weight - one.weight);
}

function changeLine({ subject, before, after, note }) {
  const value = (text) => text && h("code", {}, verbatim(text));
  const values = [value(before), before && after && " → ", value(after)];
  const way = before && !after ? "was " : "";
  return h(
    "p",
    {},
    verbatim(subject),
    subject && (before || after) && ": ",
    way,
    values,
    note && ` (${note})`,
  );
}

function findingItem({ title, items, situations, again }) {
  const [first, rest] = [items.slice(0, MOST_NAMED), items.slice(MOST_NAMED)];
  const more = rest.length ? `${rest.length} more, and how` : "How";
  const proof = () =>
    h(
      "div",
      {},
      rest.map(changeLine),
      h("p", {}, `Seen in: ${situations.join(", ")}`),
      copyable(again),
    );
  return h(
    "li",
    {},
    h("strong", {}, sentence(title)),
    " ",
    h("span", { class: "tag" }, items[0].release),
    first.map(changeLine),
    folded(`${more} to see it again`, false, proof),
  );
}

// Long lists are drawn when they are opened.
function folded(title, isOpen, content) {
  const details = h("details", { class: "fold" }, h("summary", {}, title));
  const fill = () => details.children.length === 1 && details.append(content());
  details.addEventListener("toggle", fill);
  details.open = isOpen;
  if (isOpen) fill();
  return details;
}

function findingsPart(cli, from, to) {
  const order = report.clis[cli];
  const [older, newer] = order.indexOf(from) < order.indexOf(to) ? [from, to] : [to, from];
  const all = releasesOf(cli);
  const start = all.findIndex((release) => release.before === older);
  const end = all.findIndex((release) => release.after === newer);
  const section = (...body) =>
    h("section", { id: "findings" }, h("h2", {}, "Survey findings"), body);
  if (start < 0 || end < start) {
    const specs = `${cli} ${older} ${newer}`;
    return section(
      h("p", {}, "These two were not both surveyed. This does it:"),
      copyable(`clivet diff ${specs}`),
    );
  }
  const releases = all.slice(start, end + 1);
  const findings = chainedFindings(releases);
  const ranks = Object.entries(RANKS).map(([rank, title]) => {
    const some = findings.filter((finding) => finding.rank === rank);
    const isOpen = rank === "breakage" && some.length <= 200;
    return (
      some.length > 0 &&
      folded(`${title}: ${some.length}`, isOpen, () => h("ul", {}, some.map(findingItem)))
    );
  });
  const partly = releases.filter(({ gaps }) => gaps.length).map(({ after }) => after);
  const unplayed = [...new Set(releases.flatMap(({ gaps }) => gaps.map((gap) => gap.situation)))];
  return section(
    h(
      "p",
      {},
      `${plural(findings.length, "finding")} from ${older} to ${newer}.`,
      partly.length > 0 && h("strong", {}, ` Not all could be compared in ${partly.join(", ")}.`),
    ),
    ranks,
    unplayed.length > 0 && h("p", {}, `Not compared in full: ${unplayed.join(", ")}.`),
  );
}

export function drawComparison({ cli, from, to }) {
  const parts =
    from === to
      ? [h("p", {}, "Choose two different versions.")]
      : [verdictsPart(cli, from, to), findingsPart(cli, from, to)];
  byId("compare").replaceChildren(...parts);
}

// Each changed verdict, under the first version that showed it.
function changesByVersion(cli) {
  const changes = linesOf(cli).flatMap((line) => {
    const series = line.row.clis[cli];
    const turns = series.spans.filter((span) => span.changed_after);
    return turns.map((span) => ({ ...line, span, after: cellOf(series, span.first) }));
  });
  changes.sort((one, other) => isTrouble(other.after) - isTrouble(one.after));
  return Map.groupBy(changes, (change) => change.span.first);
}

// Verdicts and surveys may each skip versions, so each says what it is measured against.
function verdictsSummary(tested, to, changes) {
  const index = tested.indexOf(to);
  if (index < 1) return index < 0 ? "No verdicts." : "The first version with verdicts.";
  return `${plural(changes.length, "verdict")} changed since ${tested[index - 1]}.`;
}

function surveySummary(release, ranked) {
  if (!release) return "No survey to compare.";
  if (!release.compared) return `Its survey could not be compared with that of ${release.before}.`;
  const count = ([rank, title]) => `${ranked.get(rank)?.length ?? 0} ${title.toLowerCase()}`;
  const gaps = release.gaps.length
    ? `; ${plural(release.gaps.length, "situation")} not compared`
    : "";
  return `Findings since ${release.before}: ${Object.entries(RANKS).map(count).join(", ")}${gaps}.`;
}

function releaseItem({ cli, tested }, to, changes, release) {
  const from = tested[tested.indexOf(to) - 1];
  const ranked = Map.groupBy(release?.findings ?? [], (finding) => finding.rank);
  const verdictLine = ({ claim, row, after, span }) => {
    const wasFailing = cellOf(row.clis[cli], span.changed_after).outcome === after.outcome;
    const now = wasFailing ? "fails in another way" : `now ${after.outcome}`;
    const told = after.since === to ? story(after) : now;
    const gap = span.changed_after !== from && ` (last tested on ${span.changed_after})`;
    return h(
      "li",
      {},
      h("span", { class: `tag ${stateOf(after)}` }, told),
      " ",
      sentence(claim.claim || claim.id),
      gap,
    );
  };
  const findingLine = ({ title, items }) => {
    const subjects = items
      .slice(0, 3)
      .map((item) => item.subject)
      .filter(Boolean)
      .join(", ");
    const tag = h("span", { class: "tag flaky" }, "likely breakage");
    return h("li", {}, tag, " ", sentence(title), subjects && `: ${subjects}`, items[3] && " …");
  };
  const named = [
    changes.slice(0, MOST_NAMED).map(verdictLine),
    (ranked.get("breakage") ?? []).slice(0, MOST_NAMED).map(findingLine),
  ].flat();
  const more = changes.length + (ranked.get("breakage")?.length ?? 0) - named.length;
  const href = addressOf({
    page: "compare",
    cli,
    from: changes.length ? from : (release?.before ?? from),
    to,
    at: "",
  });
  return h(
    "li",
    {},
    h("h3", {}, h("a", { href }, `${cli} ${to}`)),
    h("p", {}, verdictsSummary(tested, to, changes), " ", surveySummary(release, ranked)),
    named.length > 0 && h("ul", {}, named),
    more > 0 &&
      h("p", {}, h("a", { href, "aria-label": `${more} more in ${cli} ${to}` }, `${more} more`)),
  );
}

function timeline(cli) {
  const versions = versionsOf(cli).filter(isPublished);
  const scope = report.scopes.find((each) => each.cli === cli && settingOf(each) === view.setting);
  const tested = scope?.versions.filter(isPublished) ?? [];
  const changes = changesByVersion(cli);
  const releases = new Map(releasesOf(cli).map((release) => [release.after, release]));
  const items = versions
    .slice(1)
    .map((to) => releaseItem({ cli, tested }, to, changes.get(to) ?? [], releases.get(to)));
  const body = items.length
    ? h("ol", {}, items.reverse())
    : h("p", {}, "It has no two versions to compare.");
  return h("section", {}, h("h2", {}, cli), body);
}

export function drawReleases() {
  byId("releases").replaceChildren(
    ...(view.cli ? [view.cli] : Object.keys(report.clis)).map(timeline),
  );
}
