// The one place that knows CodeMirror.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { EditorView, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { minimalSetup } from 'codemirror';
import { startsDeclaration } from '../../src/lang/parse-declaration.ts';
import type { Place } from '../../src/lang/syntax.ts';
import { BLOCKS } from '../../src/lang/syntax.ts';

const KEYWORDS = new Set([
  ...BLOCKS.join(' ').split(' '),
  ...'functions generated quantities for in if else return target void lower upper offset multiplier'.split(' '),
]);

const stan = StreamLanguage.define({
  startState: () => ({ isInComment: false }),
  token: (stream, state) => {
    if (state.isInComment || stream.match('/*')) {
      state.isInComment = !stream.match(/^.*?\*\//);
      if (state.isInComment) stream.skipToEnd();
      return 'comment';
    }
    if (stream.match(/^\/\/.*/)) return 'comment';
    if (stream.match(/^(\d+\.?\d*|\.\d+)(e[+-]?\d+)?/i)) return 'number';
    if (!stream.match(/^\w+/)) return stream.next() === '~' ? 'keyword' : null;
    if (KEYWORDS.has(stream.current())) return 'keyword';
    if (startsDeclaration(stream.current())) return 'typeName';
    return stream.peek() === '(' ? 'labelName' : null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
  { tag: tags.keyword, color: 'var(--pen-2)', fontWeight: '600' },
  { tag: tags.typeName, color: 'var(--pen-4)' },
  { tag: tags.labelName, color: 'var(--pen-5)' },
  { tag: tags.number, color: 'var(--pen-3)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%', fontSize: '0.87rem' },
  '&.cm-focused': { outline: '2px solid var(--accent)' },
  '.cm-cursor': { borderLeftColor: 'var(--text)' },
  '.cm-selectionBackground': { background: 'var(--line) !important' },
  '.cm-gutters, .cm-tooltip': { color: 'var(--muted)', background: 'var(--panel)', borderColor: 'var(--line)' },
  '.cm-lintRange-error': { backgroundImage: 'none', textDecoration: 'underline wavy var(--pen-3)' },
});

export class Code {
  private readonly view: EditorView;

  /** In a shadow root, CodeMirror's styles need nothing that the page's security policy forbids. */
  constructor(host: HTMLElement, text: string, onChange: (text: string) => void) {
    this.view = new EditorView({
      doc: text,
      parent: host.attachShadow({ mode: 'open' }),
      extensions: [
        minimalSetup,
        lineNumbers(),
        stan,
        syntaxHighlighting(colours),
        theme,
        EditorView.contentAttributes.of({ tabindex: '0', 'aria-label': 'Stan program' }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
        // A dropped file is for the page, and not text to insert.
        EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
      ],
    });
  }

  /** As one step that can be undone. */
  replace(text: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: text } });
  }

  underline(message: string, place?: Place): void {
    const { state } = this.view;
    const at =
      place &&
      Math.min(state.doc.length, state.doc.line(Math.min(place.line, state.doc.lines)).from + place.column - 1);
    const marks =
      at === undefined
        ? []
        : [
            state.wordAt(at) ?? {
              from: Math.min(at, Math.max(0, state.doc.length - 1)),
              to: Math.min(at + 1, state.doc.length),
            },
          ];
    this.view.dispatch(
      setDiagnostics(
        state,
        marks.map(({ from, to }) => ({ from, to, message, severity: 'error' })),
      ),
    );
  }

  destroy(): void {
    this.view.destroy();
  }
}
