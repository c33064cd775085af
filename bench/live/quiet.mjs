// Loaded into the measured program. It answers each message once the program has nothing to do but wait for the network.
import { setTimeout as sleep } from 'node:timers/promises';

const LOCAL_WORK = /Req|Connect|Write|Immediate/;

process.on('message', async () => {
  for (let calm = 0; calm < 3; ) {
    const before = performance.eventLoopUtilization();
    await sleep(8, undefined, { ref: false });
    const isBusy =
      performance.eventLoopUtilization(before).utilization > 0.2 ||
      process.getActiveResourcesInfo().some((resource) => LOCAL_WORK.test(resource));
    calm = isBusy ? 0 : calm + 1;
  }
  process.send('quiet');
});
process.channel.unref();
