/**
 * Where platforms keep their users' pages and files, if nothing in the path looks like a random id. Each row has the
 * hosts, and the start of the path. The path's first group, if it has one, is a name that a user chose.
 */
export const USER_PAGES: readonly (readonly [hosts: RegExp, path: RegExp])[] = [
  // Code hosts: an owner and a repository.
  [
    /^(?:(?:gist\.|codeload\.|raw\.)?github|gitlab|gitee|gitea)\.com$|^(?:bitbucket|codeberg)\.org$/,
    /^\/([^/]+)\/[^/]/,
  ],
  [/^(?:raw|gist|media)\.githubusercontent\.com$|^(?:raw\.|rawcdn\.)githack\.com$/, /^(?:\/[^/]+){3}/],
  [/^cdn\.(?:jsdelivr\.net|statically\.io)$/, /^\/gh(?:\/[^/]+){3}/],
  [/^huggingface\.co$/, /^\/.+\/(?:resolve|raw|blob)\/[^/]+\/[^/]/],
  [/^(?:downloads\.)?sourceforge\.net$/, /^\/projects?\/[^/]+\/[^/]/],
  // Object stores: a bucket and a file.
  [
    /^s3[\w.-]*\.(?:amazonaws|wasabisys|backblazeb2)\.com$|^storage\.(?:googleapis\.com|cloud\.google\.com|yandexcloud\.net)$/,
    /^\/[^/]+\/[^/]/,
  ],
  [/^\w+\.(?:digitaloceanspaces|linodeobjects)\.com$/, /^\/[^/]+\/[^/]/],
  [/^firebasestorage\.googleapis\.com$|^objectstorage\.[\w-]+\.oraclecloud\.com$/, /\/b\/[^/]+\/o\/[^/]/],
  [/^f\d+\.backblazeb2\.com$/, /^\/file\/[^/]+\/[^/]/],
  // Documents, forms and sites.
  [/^(?:docs|drive|script)\.google\.com$/, /\/(?:d(?:\/e)?|folders|macros\/s)\/[^/]{3}/],
  [/^sites\.google\.com$/, /^\/(?:view|site)\/[^/]/],
  [/^forms\.(?:office\.com|microsoft\.com|cloud\.microsoft)$/, /^\/[re]\/[^/]/],
  [/^(?:telegra\.ph|graph\.org|forms\.gle|rentry\.(?:co|org)|justpaste\.it)$/, /^\/([^/]+)/],
  // File and paste hosts.
  [/^(?:dl\.)?dropbox(?:usercontent)?\.com$/, /^\/(?:sh?|scl\/f[io])\/[^/]/],
  [/^(?:cdn\.discordapp\.com|media\.discordapp\.net)$/, /^\/attachments(?:\/[^/]+){3}/],
  [/^(?:[\w.]+\.)?archive\.org$/, /^\/(?:download|details|\d+\/items|web\/\w+)\/[^/]/],
  [/^(?:mediafire|sendspace|pixeldrain)\.com$|^(?:gofile\.io|mega\.nz)$/, /^\/(?:file|pro\/dl|api\/file|u|d)\/[^/]/],
  [/^(?:pastebin\.com|paste\.ee|hastebin\.com)$/, /^\/(?:raw|dl|[rdp])\/[^/]/],
  [/^(?:(?:files|litter)\.catbox\.moe|envs\.sh|qu\.ax|0x0\.st)$/, /^\/([^/]+)\.\w+$/],
];

/** The names that platforms keep for their own pages, and so give to no user. */
export const RESERVED_NAMES: string = `
about account accounts admin api app apps blog business careers codespaces collections community company contact
copilot create customer-stories dashboard developer developers docs documentation download downloads en enterprise
events explore faq favicon features feed groups help home index integrations issues jobs join legal marketplace new news
notifications organizations orgs pages partners plans premium press pricing privacy product products profile pulls
readme register report resources robots search security settings share site sitemap solutions sponsors static status
support team terms tools topics tos trending upload user users -
`;
