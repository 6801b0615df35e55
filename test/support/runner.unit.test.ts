import { expect, test } from 'vitest';
import { obeyedCommands, parseOutputs } from './runner.ts';

test('obeys commands after spaces and in mid-line, but not while they are stopped', () => {
  const log = [
    '  ::error file=a%2Cb.yaml,line=3::one%0Atwo',
    'a ::error::no',
    '::stop-commands::key',
    '::error::no',
    '::key::',
    'a ##[warning]yes',
  ];
  expect(obeyedCommands(log.join('\n'))).toEqual([
    { command: 'error', properties: { file: 'a,b.yaml', line: '3' }, message: 'one\ntwo' },
    { command: 'warning', properties: {}, message: 'yes' },
  ]);
});

test('reads outputs in both forms', () => {
  expect(parseOutputs('a=1\nb<<END\nx=y\nz\nEND\nc<<END\n\nEND\n')).toEqual({ a: '1', b: 'x=y\nz', c: '' });
});
