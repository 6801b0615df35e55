export { startDelayProxy } from './proxy/delay.ts';
export { type Fault, type ProxiedRequest, startFaultProxy } from './proxy/fault.ts';
export { startConnectProxy, startSocksProxy } from './proxy/tunnel.ts';
