import type { Fault, Source } from './object.ts';
import type { ExpressionPattern, FieldPattern, ObjectPattern } from './pattern.ts';

/** `destroy` is not among them: it is a plan or an apply of sets that are marked with `destroy`. */
export type Command = 'plan' | 'apply' | 'drift' | 'render' | 'status' | 'suspend' | 'resume';

/** The parsed inputs, with the defaults that need no cluster. A run is one cluster and a list of sets. */
export interface RunSettings {
  readonly command: Command;
  /** The content, raw or base64. */
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly requireReview: boolean;
  /** The path of a `plan-file`. */
  readonly reviewedPlan?: string;
  /** Why the sets are suspended. */
  readonly reason?: string;
  /** The sets are a copy for a pull request, and all have the same `namespace`. */
  readonly ephemeral?: Ephemeral;
  /** Absent where the inputs describe the one set. */
  readonly config?: ConfigFile;
  /** The sets to run, in the order of the file. */
  readonly sets: readonly SetSettings[];
}

export interface Ephemeral {
  readonly pull: number;
  /** As the event has it. The pull request may have been closed or reopened since. */
  readonly isClosed: boolean;
  /** The path and environment of the file that the namespace is named after. A destroy finds the namespace by it. */
  readonly origin?: string;
  /** The namespaces that the file gives its sets, and that the copy's takes the place of. */
  readonly replaces?: readonly string[];
  /** What is wrong with the inputs or the file of a destroy, which goes ahead all the same. */
  readonly ignoredFaults?: readonly Fault[];
}

/** A file of many sets, as one run uses it. */
export interface ConfigFile {
  /** Relative to the working directory, with forward slashes. */
  readonly file: string;
  readonly name: string;
  readonly environment?: string;
  /** The names of the sets in each of the file's environments. A file with none has one, with no name. */
  readonly environments: ReadonlyMap<string | undefined, readonly string[]>;
  /** The step's own `namespace`, which every set then has. */
  readonly namespace?: string;
  /** The input `sets` or `only` limits the run. It then removes no set. */
  readonly isLimited: boolean;
  /** The environment's sets that the input `sets` leaves out. */
  readonly others: readonly SetSettings[];
  /** The sets in the input `sets` that the environment lacks. `status`, `suspend` and `resume` look for them in the cluster. */
  readonly namedRemoved: readonly SetSettings[];
  /** The lines of the step's own `images`. Each must match a container of the sets that run. */
  readonly stepImages: readonly string[];
  /** The step's own `allow-delete`. A destroy of all sets gives it to those that have left the file too. */
  readonly stepAllowDelete: readonly string[];
}

export interface Variable {
  readonly name: string;
  readonly value: string;
}

export interface PublishedChart {
  /** An `oci://` address, a name in `repo`, or the path of a `.tgz` file. */
  readonly name: string;
  readonly repo?: string;
  readonly version?: string;
}

/** All that decides what a set renders to. */
export interface SourceSettings {
  readonly path: readonly string[];
  readonly chart?: PublishedChart;
  readonly values: readonly string[];
  readonly set: readonly string[];
  readonly setString: readonly string[];
  readonly kustomizeFlags: readonly string[];
  readonly images: readonly string[];
  readonly vars: readonly Variable[];
  readonly secrets: readonly Variable[];
  /** `set` and `set-string` come from a committed file, so their values are no secrets. */
  readonly isCommitted?: boolean;
}

export interface SetSettings extends SourceSettings {
  readonly name: string;
  /** Absent: the context's, else `default`. */
  readonly namespace?: string;
  /** The sets of its file that are applied before it. They form no cycle. */
  readonly needs?: readonly string[];
  /** Where its file defines it. */
  readonly source?: Source;
  /** Nothing is rendered, so all of the set is pruned. `removed`: nobody asked for that by name, but it has left its file. */
  readonly destroy?: 'asked' | 'removed';
  readonly createNamespace: boolean;
  /** For a plan: whether the apply that it previews will force. */
  readonly forceConflicts: boolean;
  readonly adoptFrom: readonly string[];
  readonly ignoreFields: readonly FieldPattern[];
  readonly recreate: readonly ObjectPattern[];
  readonly only: readonly ObjectPattern[];
  readonly prune: boolean;
  /** Members of `PROTECTED_KINDS`. */
  readonly allowDelete: readonly string[];
  readonly wait: boolean;
  readonly readyWhen: readonly ExpressionPattern[];
  readonly failedWhen: readonly ExpressionPattern[];
  /** Milliseconds. */
  readonly timeout: number;
  readonly rollback: 'on-error' | 'on-unhealthy' | 'never';
  readonly mask: readonly FieldPattern[];
}

export const PROTECTED_KINDS: readonly string[] = [
  'CustomResourceDefinition',
  'Namespace',
  'PersistentVolumeClaim',
  'PersistentVolume',
];

/** Where a run comes from. The command line knows none of this, apart from `manualApplies`. */
export interface Provenance {
  /** `owner/name`. */
  readonly repository?: string;
  /** It stays the same when the repository is renamed. */
  readonly repositoryId?: string;
  readonly commit?: string;
  /** The last commit of the event's pull request. `commit` is then GitHub's merge of it. */
  readonly head?: string;
  /** The number of the pull request, if the set is its `ephemeral` copy. */
  readonly copyFor?: number;
  /** Who started the run, or this attempt of it. */
  readonly actor?: string;
  /** Grows with each workflow run of a repository. */
  readonly run?: number;
  /** Counts the re-runs of `run`, from 1. */
  readonly attempt?: number;
  /** The workflow's file, as `owner/name/.github/workflows/deploy.yml`. */
  readonly workflow?: string;
  /** The job's key in its workflow file. All jobs of a matrix share it. */
  readonly job?: string;
  /** Tells apart the steps of one job. */
  readonly step?: string;
  /** The newest commit that was applied before `run`. A re-run then counts the same pull requests and trailers. */
  readonly since?: string;
  /** By `step`, digests of the source inputs that each step of `job` has applied in `run`. `lasting` leaves out credentials. */
  readonly stepSources?: Readonly<Record<string, { readonly all: string; readonly lasting: string }>>;
  /** What people have applied since the last automatic apply, the oldest first. */
  readonly manualApplies?: readonly ManualApply[];
}

/** An apply by a `workflow_dispatch` or on the command line. */
export interface ManualApply {
  /** Random. A review lists the ids that the inventory had when its plan was made. */
  readonly id: string;
  /** Absent for the command line, as is `commit`. */
  readonly run?: number;
  readonly commit?: string;
  /** The commit that was deployed before it. */
  readonly replaced?: string;
  /** A digest for each field that it changed, or object that it created or deleted. */
  readonly changes: readonly string[];
}
