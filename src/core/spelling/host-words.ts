import { words } from '../text.js';

/** Words that countless innocent hosts have in their names, such as the `mail` of `mail.example.org`. */
const HOST_WORDS: string = `
about academy access account accounts adfs admin administrator admissions agent analytics api app application apply
apps archive assets aulavirtual auth authentication autoconfig autodiscover backend backoffice backup bank banking
beta billing blog board book booking bookings business buy cache calendar campaign campus canary card care career
careers cart catalog cdn center central centre chat checkout citrix city client clientes clients cloud club cms code
com community company config confluence connect console consulting contact content control corporate courses cpanel
cpcalendars cpcontacts crm cursos customer customers dashboard data dealer delivery demo design desktop developer
development digital direct directory docs document documents domain download downloads drive east education elearning
email emv enterprise eservices espace europe event events exchange express extranet family faq feedback file files
finance financial form forms forum forums free ftp game games gateway gestion global group guide health help helpdesk
home host hosting hostmaster hotel identity image images imap index information insurance internal international
internet intranet invest jenkins jira job jobs journal landing learn learning legacy library life line link links live
lms local login loja mail mailbox main manage management manager maps market marketing marketplace media member
members menu merchant metrics mobile monitor monitoring moodle music my net network new news north oauth office
official onboarding online order orders org owa page pages painel panel partner partners patient pay payment payments
personal photo photos plataforma platform play plus portail portal postmaster premium preprod preview private pro
production products profile project projects promo provider proxy public quiz rdweb recruitment register registration
remote report repository research reservations resources results review rewards sales sandbox school search secure
security seller server service services servicios session share shop shopping sign signin signup sistemas site
sitemaps sites smart smtp social software solutions south space sport sports sslvpn sso staff stage staging start
static stats status storage store stores stream student students studio support surveys system systems team tech
technology test testing ticket tickets tienda tools track tracking trade trading training travel uat update user users
vendor video view virtual wallet web webdisk webmail webshop website welcome west widget wiki wildcard work workflow
workspace world www zimbra
`;

/** Sites name a host after a service that they connect to, as in `instagram.shop.example`. */
const SERVICE_NAMES: string = `
adobe amazon apple azure cloudflare discord docusign facebook github gitlab google instagram linkedin microsoft netflix outlook
paypal salesforce sharepoint shopify slack spotify stripe telegram tiktok twitter whatsapp wordpress youtube zendesk zoom
`;

const WHOLE = new Set(words(HOST_WORDS));

export function isHostWord(word: string): boolean {
  return WHOLE.has(word);
}

function isTwoWords(token: string): boolean {
  return [...token].some((_, at) => WHOLE.has(token.slice(0, at)) && WHOLE.has(token.slice(at)));
}

/** Whether a text is made only of host words, pieces of them, and runs of one or two letters. Such a text tells no site from another. */
export function isCommonplace(text: string, withServices: boolean = false): boolean {
  const isKnown = (token: string): boolean =>
    HOST_WORDS.includes(token) || isTwoWords(token) || (withServices && SERVICE_NAMES.includes(token));
  return text.split(/[^a-z]+/).every((token) => token.length <= 2 || isKnown(token));
}
