export interface LogCommand {
  readonly command: string;
  readonly properties: Readonly<Record<string, string>>;
  readonly message: string;
}

const decode = (text: string) => text.replace(/%(25|0D|0A|3A|2C)/g, decodeURIComponent);

function parseCommand(line: string): LogCommand | undefined {
  const match = /^\s*::([^\s:]+)(?: (.*?))?::(.*)$/s.exec(line) ?? /##\[([^\s\]]+)(?: (.*?))?\](.*)$/s.exec(line);
  if (!match) return undefined;
  const [, command = '', properties = '', message = ''] = match;
  const pairs = [...properties.matchAll(/(\w+)=([^,]*)/g)].map(([, key, value = '']) => [key, decode(value)]);
  return { command, properties: Object.fromEntries(pairs), message: decode(message) };
}

/** The workflow commands in a log that GitHub's runner would obey. */
export function obeyedCommands(log: string): LogCommand[] {
  const obeyed: LogCommand[] = [];
  let resume: string | undefined;
  for (const found of log.split(/\r\n|\r|\n/).map(parseCommand)) {
    if (!found) continue;
    if (resume) resume = found.command === resume ? undefined : resume;
    else if (found.command === 'stop-commands') resume = found.message;
    else obeyed.push(found);
  }
  return obeyed;
}

/** The content of GITHUB_OUTPUT. */
export function parseOutputs(text: string): Record<string, string> {
  const entries = text.matchAll(/^([\w-]+)(?:=([^\n]*)|<<([^\n]+)\n(.*?)\n?^\3)$/gms);
  return Object.fromEntries([...entries].map(([, name, line, , block]) => [name, line ?? block]));
}
