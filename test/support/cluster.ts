import { connect } from './client.ts';
import { attach } from './control-plane.ts';

const dir = process.env.FIELDWISE_CONTROL_PLANE;
if (!dir) throw new Error('No control plane is running. A test that needs one belongs in test/cluster.');

/** The control plane that all of test/cluster shares. It has no controllers, so tests write statuses themselves. */
export const cluster = connect(attach(dir));
