/** Git shortens a SHA to no fewer digits than this by default. */
export const SHORT_SHA_LENGTH = 7;
/** It stands for a SHA in JSON text, which cannot hold this character itself. */
const PLACEHOLDER = '\0';

function withoutCommit(json: string, commit: string): string {
  const short = commit.slice(0, SHORT_SHA_LENGTH);
  if (!json.includes(short)) return json;
  const [start = '', ...rest] = json.split(short);
  const digits = commit.slice(SHORT_SHA_LENGTH);
  const tails = rest.map((text) => {
    let length = 0;
    while (length < digits.length && text[length] === digits[length]) length++;
    return text.slice(length);
  });
  return [start, ...tails].join(PLACEHOLDER);
}

/** Replaces each of these SHAs, whole or shortened. A pull request and its merge never have the same one. */
export function withoutCommits(json: string, commits: readonly string[]): string {
  return commits.reduce(withoutCommit, json);
}
