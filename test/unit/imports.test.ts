import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, test } from 'vitest';

// The manual lists the folders from the bottom up.
const LAYERS = [...readFileSync('docs/architecture.md', 'utf8').matchAll(/^\| `(src\/[\w.]+|web)`/gm)].map(
  ([, name]) => name,
);
const layerOf = (path) => LAYERS.findIndex((layer) => `${path.replaceAll(sep, '/')}/`.startsWith(`${layer}/`));

test('each folder imports only from itself and from those before it in the manual', () => {
  const files = ['src', 'web'].flatMap((root) =>
    readdirSync(root, { recursive: true }).map((name) => join(root, name)),
  );
  const imports = files
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      [...readFileSync(file, 'utf8').matchAll(/(?:from |import |import\()'(\.[^']*\.ts)'/g)].map(([, path]) => [
        file,
        join(dirname(file), path),
      ]),
    );
  expect(imports.length).toBeGreaterThan(1_000);
  expect(imports.filter(([file, target]) => layerOf(target) < 0 || layerOf(target) > layerOf(file))).toEqual([]);
});
