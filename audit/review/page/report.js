// The log's text comes from strangers. It enters the page through element() only, as text nodes.
'use strict';

/**
 * @typedef {object} Item
 * @property {number} id
 * @property {number} count
 * @property {number} ms
 * @property {string} time
 * @property {string} agent
 * @property {string} run
 * @property {string} sandbox
 * @property {string} app
 * @property {string[]} classes
 * @property {string} status
 * @property {string} reason
 * @property {string} delivery
 * @property {string} headline
 * @property {string} object
 * @property {string} authority
 * @property {boolean} [destructive]
 * @property {boolean} [miscalled]
 * @property {boolean} [change]
 * @property {boolean} [undoable]
 * @property {[string, string][]} story
 */
/** @typedef {'grave' | 'unsure' | 'stopped' | 'plain'} Tone */

const PAGE = 50;
const STRIP_STEPS = 250;
const MAX_CHOICES = 500;
const CHOICES = /** @type {const} */ (['agent', 'run', 'app', 'classes', 'status', 'reason']);

/** @type {(id: string) => HTMLElement} */
const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
/** @type {Item[]} */
const items = data.items;
const form = /** @type {HTMLFormElement} */ (byId('filters'));

/** @type {(tag: string, className: string, ...children: (Node | string | false | undefined)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

/** @type {(n?: number) => string} */
const number = (n = 0) => n.toLocaleString('en');
/** @type {(n: number, thing: string) => string} */
const count = (n, thing) => `${number(n)} ${thing}${n === 1 ? '' : 's'}`;
/** @type {(some: Item[]) => number} */
const attempts = some => some.reduce((sum, item) => sum + item.count, 0);
/** @type {(item: Item) => boolean} */
const mayHaveLanded = item => item.delivery !== 'not_delivered';

/** @type {(item: Item) => Tone} */
function tone(item) {
  if (item.status === 'failed' || item.delivery === 'delivery_uncertain') return 'unsure';
  if (item.destructive && mayHaveLanded(item)) return 'grave';
  return item.status === 'refused' ? 'stopped' : 'plain';
}

/** @type {(item: Item) => string} */
function landing(item) {
  if (item.change && item.delivery === 'delivery_uncertain') return 'May be done';
  if (item.change) return item.status === 'executed' ? 'Done' : 'Not done';
  if (item.delivery === 'delivery_uncertain') return 'May have landed';
  if (item.delivery === 'left_to_agent') return 'Allowed, not run by guard';
  if (item.delivery === 'delivered_verified') return 'Landed';
  return mayHaveLanded(item) ? 'Sent' : 'Not sent';
}

/**
 * A details element whose body is built when it first opens.
 * @type {(className: string, summary: HTMLElement, body: () => HTMLElement) => HTMLDetailsElement}
 */
function disclosure(className, summary, body) {
  const details = /** @type {HTMLDetailsElement} */ (element('details', className, summary));
  details.addEventListener('toggle', () => details.append(body()), { once: true });
  return details;
}

/** @type {(item: Item) => HTMLElement} */
function actionRow(item) {
  const [date, clock] = item.time.split(' ');
  const tags = item.classes.filter(name => name !== 'ordinary').map(name => element('span', item.destructive ? 'tag grave' : 'tag', name));
  const summary = element('summary', '',
    element('span', 'when', clock, element('span', 'quiet', date)),
    element('span', '', element('bdi', '', item.headline), ...tags, item.miscalled && element('span', 'tag unsure', 'called harmless'),
      item.undoable && element('span', 'tag', 'can be undone'),
      item.count > 1 && element('span', 'tag stopped', count(item.count, 'time')),
      item.object && element('span', 'quiet', element('bdi', '', item.object))),
    element('span', '', item.authority, item.agent && element('span', 'quiet', 'agent ', element('bdi', '', item.agent))),
    element('span', '', element('b', tone(item), landing(item)), element('span', 'quiet', item.reason || item.status)));
  const story = [['Action', String(item.id)], ...item.story];
  const row = disclosure('action', summary, () => element('dl', 'story', ...story.flatMap(([name, text]) => [element('dt', '', name), element('dd', '', text)])));
  row.dataset.id = String(item.id);
  return row;
}

/**
 * Builds a page of rows at a time, so that a long list costs what a short one does.
 * @template Row
 * @param {string} className
 * @param {Row[]} rows
 * @param {(row: Row) => HTMLElement} build
 * @returns {HTMLElement}
 */
function paged(className, rows, build) {
  const more = element('button', 'more');
  const list = element('div', className, rows.length === 0 && element('p', 'empty quiet', 'None.'), more);
  let shown = 0;
  /** @type {() => HTMLElement[]} */
  const extend = () => {
    const added = rows.slice(shown, shown + Math.max(PAGE, shown)).map(build);
    more.before(...added);
    shown += added.length;
    more.textContent = `Show more (${number(rows.length - shown)} left)`;
    more.hidden = shown === rows.length;
    return added;
  };
  more.addEventListener('click', () => extend()[0].querySelector('summary').focus());
  extend();
  return list;
}

/** @type {(run: Item[]) => HTMLElement} */
function strip(run) {
  const start = run.reduce((least, item) => Math.min(least, item.ms), Infinity);
  const span = run.reduce((most, item) => Math.max(most, item.ms - start), 1);
  const ticks = new Map(run.map(item => {
    const step = Math.round((item.ms - start) / span * STRIP_STEPS);
    return [`${step} ${tone(item)}`, { step, item }];
  }));
  const line = element('span', 'strip', ...[...ticks.values()].map(({ step, item }) => {
    const tick = element('i', `tick ${tone(item)}`);
    tick.style.left = `${100 * step / STRIP_STEPS}%`;
    tick.title = `${item.time} ${item.headline}`;
    return tick;
  }));
  line.setAttribute('aria-hidden', 'true');
  return line;
}

/** @type {Map<string, number>} */
const runSizes = new Map();
for (const item of items) runSizes.set(item.run, (runSizes.get(item.run) ?? 0) + 1);

/**
 * Each `guard act` is a run of its own, so an agent's one-action runs share a timeline.
 * @type {(item: Item) => string}
 */
function timelineOf(item) {
  if (item.change) return 'changes to guard';
  return runSizes.get(item.run) > 1 ? `run ${item.run}` : 'separate commands';
}

/** @type {(run: Item[]) => HTMLDetailsElement} */
function runRow(run) {
  const [first, last] = [run[0], run.at(-1)];
  /** @type {(test: (item: Item) => boolean, name: string, shade: Tone) => HTMLElement | false} */
  const tag = (test, name, shade) => run.some(test) && element('span', `tag ${shade}`, `${number(attempts(run.filter(test)))} ${name}`);
  const summary = element('summary', '',
    element('b', '', element('bdi', '', first.change ? 'Owner' : first.agent || 'Unnamed agent')),
    element('span', 'quiet', `${timelineOf(first)} · ${count(attempts(run), 'action')}`,
      !first.change && ` · ${first.sandbox ? `sandbox ${first.sandbox}` : 'no sandbox'}`),
    tag(item => item.destructive, 'destructive', 'grave'), tag(item => tone(item) === 'unsure', 'failed or uncertain', 'unsure'),
    tag(item => item.status === 'refused', 'refused', 'stopped'), tag(item => item.undoable, 'can be undone', 'plain'),
    strip(run), element('span', 'ends', element('span', '', first.time), element('span', '', last.time)));
  return disclosure('run', summary, () => paged('list', run, actionRow));
}

/** @type {(item: Item) => string} */
const searchable = item => item.story.map(([, text]) => text).join('\n').toLowerCase();

/** @returns {Item[]} */
function matching() {
  const wanted = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
  const words = wanted.search.toLowerCase().split(/\s+/).filter(Boolean);
  const [from, to] = [wanted.from, wanted.to].map(moment => moment.replace('T', ' '));
  return items.filter(item =>
    CHOICES.every(name => !wanted[name] || [item[name]].flat().includes(wanted[name])) &&
    item.time >= from && item.time.slice(0, to.length) <= to &&
    words.every(word => searchable(item).includes(word)));
}

/** @returns {void} */
function showActions() {
  const shown = matching();
  byId('matched').textContent = `Showing ${number(attempts(shown))} of ${count(attempts(items), 'listed action')}.`;
  const grave = shown.filter(item => item.destructive).sort((a, b) => Number(mayHaveLanded(b)) - Number(mayHaveLanded(a)) || b.id - a.id);
  byId('destructive-list').replaceChildren(paged('list', grave, actionRow));
  const runs = [...Map.groupBy(shown, item => JSON.stringify(item.change || [item.agent, item.sandbox, timelineOf(item)])).values()];
  byId('run-list').replaceChildren(paged('', runs.sort((a, b) => b.at(-1).id - a.at(-1).id), runRow));
  if (runs.length === 1) byId('run-list').querySelector('details').open = true;
}

/** @type {(id: string, lines: [string, number | undefined, Tone?][]) => void} */
function answer(id, lines) {
  for (const [name, n, shade] of lines) byId(id).append(element('dt', '', name), element('dd', n ? shade ?? '' : '', number(n)));
}

/** @returns {void} */
function showSummary() {
  const { stats } = data;
  byId('scope').textContent = [data.source, data.scope, `made ${data.made}`].filter(Boolean).join(' · ');
  byId('proof').textContent = data.verified ? data.proof : `Do not trust this report: ${data.proof}`;
  byId('proof').classList.toggle('verified', data.anchored);
  byId('proof').classList.toggle('grave', !data.verified);
  byId('omitted').textContent = data.omitted;
  byId('omitted').hidden = !data.omitted;
  answer('did', [['Actions', stats.actions], ['Destructive', stats.destructive.count, 'grave'],
    ['Destructive, but called harmless', stats.called_harmless_found_destructive.count, 'unsure'], ['Refused', stats.by_status.refused, 'stopped']]);
  answer('allowed', [['A person', stats.by_authority.person], ['A mandate', stats.by_authority.mandate],
    ['A policy rule', stats.by_authority.rule], ['Ordinary, so not asked', stats.by_authority.ordinary]]);
  answer('landed', [['Sent', (stats.by_delivery.delivered_verified ?? 0) + (stats.by_delivery.delivered_unverified ?? 0)],
    ['Sent and destructive', stats.destructive.sent, 'grave'], ['Uncertain', stats.by_delivery.delivery_uncertain, 'unsure'],
    ['Not sent', stats.by_delivery.not_delivered]]);
  if (stats.by_delivery.left_to_agent) {
    answer('landed', [['Left to the agent', stats.by_delivery.left_to_agent], ['Left to it and destructive', stats.destructive.left_to_agent, 'grave']]);
  }
  for (const label of stats.labels_that_prompt_most) {
    const cells = [label.target.name, label.class, ...[label.count, label.allowed, label.denied].map(n => number(n))];
    byId('labels').querySelector('tbody').append(element('tr', '', ...cells.map(text => element('td', '', text))));
    byId('labels').hidden = false;
  }
}

/** @returns {void} */
function offerChoices() {
  for (const name of CHOICES) {
    const values = [...new Set(items.flatMap(item => item[name]))].filter(value => value && (name !== 'run' || runSizes.get(value) > 1));
    form.elements[name].append(new Option('All', ''), ...values.slice(-MAX_CHOICES).sort().map(value => new Option(value, value)));
  }
}

/** @type {(event: KeyboardEvent) => void} */
function onKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  if (event.key === 'Escape') return form.reset();
  if (/** @type {HTMLElement} */ (event.target).matches('input, select')) return;
  if (event.key === '/') {
    event.preventDefault();
    form.elements['search'].focus();
  } else if (event.key === 'j' || event.key === 'k') {
    const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('summary, .more')]).filter(stop => stop.checkVisibility());
    stops[stops.indexOf(/** @type {HTMLElement} */ (document.activeElement)) + (event.key === 'j' ? 1 : -1)]?.focus();
  }
}

byId('theme').addEventListener('click', () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
});
form.addEventListener('input', showActions);
form.addEventListener('reset', () => setTimeout(showActions));
form.addEventListener('submit', event => event.preventDefault());
document.addEventListener('keydown', onKey);
showSummary();
offerChoices();
showActions();
