// Runs in Deno. It loads a page's script from an address, and answers each line of code with a line of JSON.
import { createInterface } from 'node:readline';

globalThis.window = globalThis;
await import(process.argv[2]);
for await (const code of createInterface(process.stdin)) {
  const answer = await new Function(`return ${JSON.parse(code)}`)().then(
    (value) => ({ value }),
    ({ message }) => ({ failure: message }),
  );
  console.log(JSON.stringify(answer));
}
process.exit();
