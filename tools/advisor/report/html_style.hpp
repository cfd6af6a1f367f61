// The page's style sheet. Patterns take their hues from Okabe and Ito's palette for colour-blind
// readers, and each has an underline of its own as well.
#pragma once

#include <string_view>

namespace tally::advisor {

inline constexpr std::string_view html_style = R"css(
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --pane: #fff; --text: #1b2027; --faint: #59626e; --rule: #d9dde3;
  --accent: #0b5cad; --band: #f0f5fc; --target: #ffe680;
  --yes: #00694d; --no: #ad3a00; --unknown: #735c00;
  --forall: #007a59; --scalar: #0066a8; --sparse: #a23f7c; --recurrence: #b84500;
  --private: #7d6100; --read-only: #59626e;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --line: 22px;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111418; --pane: #1a1e24; --text: #e3e7ec; --faint: #9ba5b2; --rule: #323943;
    --accent: #7db8f5; --band: #212a37; --target: #5c4d00;
    --yes: #4fd1a5; --no: #ff9a62; --unknown: #e6d05a;
    --forall: #4fd1a5; --scalar: #6cbdf0; --sparse: #e9a0ca; --recurrence: #ff9a62;
    --private: #e6d05a; --read-only: #b0b9c4;
  }
}

* { box-sizing: border-box; }
.pane, .pane * { scrollbar-width: thin; }
[hidden] { display: none !important; }
body {
  margin: 0; padding: 0 20px 32px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
header { padding: 14px 0 12px; display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 20px; }
header p.faint { flex-basis: 100%; font-size: 13px; }
h1, h2, h3, p, ol, ul, pre, dl, dd { margin: 0; padding: 0; }
h1 { font-size: 19px; }
h1 .faint { font-weight: 400; margin-right: 4px; }
h2 { font-size: 16px; }
ol, ul { list-style: none; }
a { color: var(--accent); }
code, pre, kbd { font-family: var(--mono); font-size: 13px; font-variant-ligatures: none; }
p code, li code { font-size: 0.92em; }
kbd { border: 1px solid var(--rule); border-radius: 4px; padding: 0 4px; font-size: 11px; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
.faint { color: var(--faint); }
main > section + section { margin-top: 24px; }
main > section > h2 { margin-bottom: 10px; }
.pane, .card { background: var(--pane); border: 1px solid var(--rule); border-radius: 8px; }

.use {
  color: var(--hue); background: color-mix(in srgb, var(--hue) 11%, transparent);
  border-radius: 3px; text-decoration: underline 1.5px; text-underline-offset: 3px;
  text-decoration-skip-ink: none; font-weight: 600;
}
.use.forall { --hue: var(--forall); }
.use.scalar_reduction { --hue: var(--scalar); text-decoration: underline double 1px; }
.use.sparse_reduction { --hue: var(--sparse); text-decoration: underline overline 1.5px; }
.use.recurrence { --hue: var(--recurrence); text-decoration: underline wavy 1px; }
.use.private { --hue: var(--private); text-decoration: underline dotted 2px; }
.use.read_only { --hue: var(--read-only); text-decoration: none; font-weight: 400; }
h3 .use, dd .use { padding: 1px 4px; }

.yes { --hue: var(--yes); --sign: "\2713"; }
.no { --hue: var(--no); --sign: "\2715"; }
.unknown { --hue: var(--unknown); --sign: "?"; }
.verdict {
  color: var(--hue); background: color-mix(in srgb, var(--hue) 11%, transparent);
  border-radius: 10px; padding: 1px 8px; font-size: 12px; font-weight: 600; white-space: nowrap;
}
.verdict::before { content: var(--sign) " "; }

#explorer {
  display: grid; gap: 12px; height: max(480px, 100vh - 136px);
  grid-template: "list source details" minmax(0, 1fr) / 290px minmax(0, 1fr) minmax(320px, 25%);
}
.pane { display: flex; flex-direction: column; overflow: hidden; }
nav.pane { grid-area: list; }
#source-pane { grid-area: source; }
.bar {
  display: flex; gap: 6px; align-items: center; flex: none; min-height: 44px; padding: 6px 10px;
  border-bottom: 1px solid var(--rule); font-size: 14px;
}
input, select {
  font: inherit; font-size: 13px; color: inherit; background: var(--pane); height: 30px;
  border: 1px solid var(--rule); border-radius: 6px; padding: 0 6px;
}
input { flex: 1; min-width: 0; }
.keys, #no-match { padding: 6px 12px; font-size: 12px; }
.keys { margin-top: auto; border-top: 1px solid var(--rule); }

#list { overflow-y: auto; overflow-anchor: none; }
#loops { position: relative; height: calc(var(--rows) * 54px); }
#loops li {
  position: absolute; inset: calc(var(--row) * 54px) 0 auto; height: 54px;
  border-bottom: 1px solid var(--rule);
}
#loops a {
  display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 0 8px; align-content: center;
  align-items: baseline; height: 100%; color: inherit; text-decoration: none;
  padding: 0 12px 0 calc(12px + var(--indent, 0) * 14px);
  background: linear-gradient(var(--accent) 0 0) 0 100% / var(--share, 0%) 3px no-repeat;
}
#loops a:hover, #loops a[aria-current] { background-color: var(--band); }
#loops a[aria-current] { box-shadow: inset 3px 0 var(--accent); }
#loops a > * { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
#loops a > :nth-child(even) { justify-self: end; }
#loops small { font-size: 12px; color: var(--faint); font-variant-numeric: tabular-nums; }

#source { flex: 1; overflow: auto; position: relative; }
#source noscript p { padding: 12px; }
#source pre { line-height: var(--line); tab-size: 8; overflow-wrap: normal; }
.file { width: max-content; min-width: 100%; position: relative; }
.band {
  position: absolute; inset: calc(var(--first) * var(--line)) 0 auto;
  height: calc(var(--lines) * var(--line)); background: var(--band);
}
.chunk {
  display: flex; position: relative; height: calc(var(--lines) * var(--line));
  content-visibility: auto;
}
.gutter {
  position: sticky; left: 0; flex: none; width: calc(var(--digits) * 1ch + 36px); padding-right: 8px;
  text-align: right; color: var(--faint); background: var(--pane); user-select: none;
  border-right: 1px solid var(--rule);
}
.gutter a { color: var(--hue); font-weight: 700; text-decoration: none; }
.gutter a::before { content: var(--sign); position: absolute; left: 8px; }
.code { padding: 0 12px; }
.code .access { box-shadow: 0 1px var(--no), 0 -1px var(--no); }
.code .target { background: var(--target); color: var(--text); scroll-margin: 0 12ch; }

#details { grid-area: details; display: block; overflow-y: auto; padding: 12px 16px 16px; }
#details h2 { display: flex; justify-content: space-between; align-items: baseline; gap: 8px; }
#details h3 {
  margin: 16px 0 6px; color: var(--faint); font-size: 11px; letter-spacing: 0.06em;
  text-transform: uppercase;
}
#details > p, #details li + li, #details li > * + * { margin-top: 6px; }
#details dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 6px 12px; }
#details dt a { color: inherit; text-decoration-color: var(--rule); text-underline-offset: 3px; }
#details dd { display: flex; flex-wrap: wrap; gap: 4px 8px; align-items: baseline; }
#details .reason { border-left: 3px solid var(--hue); padding-left: 10px; }
#details .reason + .reason { margin-top: 14px; }
#details .reason ul, #details .reason .faint, #details .meaning { font-size: 13px; }
#details a[aria-current] { background: var(--target); color: var(--text); }

.cards { display: grid; gap: 12px; grid-template-columns: repeat(3, minmax(0, 1fr)); }
.card { display: flex; flex-direction: column; gap: 8px; padding: 14px 16px; }
.card:target { outline: 2px solid var(--accent); }
.card h3 { font-size: 14px; }
.card pre { background: var(--page); border-radius: 6px; padding: 8px 12px; overflow-x: auto; }

@media (max-width: 1150px) {
  #explorer {
    grid-template: "list source" minmax(0, 3fr) "list details" minmax(0, 2fr) / 270px minmax(0, 1fr);
  }
  .cards { grid-template-columns: repeat(2, minmax(0, 1fr)); }
}
@media (max-width: 700px) {
  body { padding: 0 10px 20px; }
  #explorer { height: auto; grid-template: "list" auto "source" 50vh "details" auto / minmax(0, 1fr); }
  #list { max-height: 190px; }
  .keys { display: none; }
  .cards { grid-template-columns: minmax(0, 1fr); }
}
)css";

}  // namespace tally::advisor
