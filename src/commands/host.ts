import type { Subject } from '../model/outcome.ts';
import type { Provenance } from '../model/settings.ts';
import type { Review } from '../report/review.ts';

/** What an entry gives a command besides its settings. */
export interface Host {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly provenance: Provenance;
  /** Aborted by SIGINT or SIGTERM. The command then still returns its report, within five seconds. */
  readonly signal: AbortSignal;
  /** One masked line about a long step. It may hold users' text. */
  progress(line: string): void;
  /** Present for a merge's apply alone: what its pull request's comment showed, if there is one. */
  review?(subject: Subject): Promise<Review | undefined>;
}
