import { familyKey } from '../context.js';
import { words } from '../text.js';

/** Widespread malware, which sources such as URLhaus name only among their tags. */
const FAMILIES = new Set(
  words(`agenttesla amadey amos asyncrat avemaria azorult bazarloader bumblebee cobaltstrike coinminer cryptbot danabot
    darkgate dbatloader dcrat donutloader dridex emotet formbook gafgyt gandcrab gcleaner glupteba gootloader gozi
    guloader hajime hancitor heodo hijackloader icedid kaiji latrodectus lokibot lumma masslogger meterpreter mirai
    moobot mozi nanocore netsupport netwire njrat phorpiex pikabot privateloader purecrypter purelogs qakbot quakbot
    quasar raccoon redline remcos rhadamanthys risepro sectoprat sliver smartloader smokeloader snakekeylogger socgholish
    socks5systemz sshdkit stealc systembc trickbot tsunami ursnif venomrat vidar vipkeylogger xloader xmrig xorddos xworm
    zloader`).map(familyKey),
);

export function isKnownFamily(tag: string): boolean {
  return FAMILIES.has(familyKey(tag));
}
