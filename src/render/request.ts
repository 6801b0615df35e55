/** What a chart is rendered as, and against. */
export interface Release {
  readonly name: string;
  readonly namespace: string;
  readonly upgrade: boolean;
  /** The content, with credentials resolved. */
  readonly kubeconfig: string;
  readonly kubeVersion: string;
  /** Each `group/version` and each `group/version/Kind`. */
  readonly apiVersions: readonly string[];
}

export interface RenderRequest {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly path: readonly string[];
  readonly values: readonly string[];
  readonly set: readonly string[];
  readonly signal: AbortSignal;
  /** Asked only when a chart is met, so that plain files and Kustomize render while the connection is being made. */
  release(): Promise<Release>;
}
