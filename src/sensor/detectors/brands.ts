import { words } from '../../core/text.js';

/**
 * Often-phished brands, by their main domain. Short names and everyday words are matched only in their exact spelling
 * or its look-alikes, because too many ordinary words are one typo away from them.
 */
export const BRANDS: string[] = words(`
paypal.com apple.com icloud.com microsoft.com microsoftonline.com office365.com outlook.com onedrive.com sharepoint.com
google.com gmail.com youtube.com yahoo.com facebook.com instagram.com whatsapp.com linkedin.com twitter.com tiktok.com
telegram.org discord.com snapchat.com netflix.com spotify.com amazon.com amazon.co.uk amazon.co.jp ebay.com alibaba.com
aliexpress.com rakuten.co.jp walmart.com allegro.pl booking.com airbnb.com adobe.com dropbox.com docusign.com
wetransfer.com github.com okta.com steamcommunity.com steampowered.com roblox.com epicgames.com coinbase.com
binance.com metamask.io trezor.io ledger.com trustwallet.com opensea.io uniswap.org kucoin.com robinhood.com
revolut.com venmo.com mastercard.com americanexpress.com chase.com wellsfargo.com bankofamerica.com citibank.com
capitalone.com navyfederal.org usaa.com schwab.com hsbc.com barclays.co.uk lloydsbank.com natwest.com santander.com
sparkasse.de commerzbank.de postbank.de rabobank.nl bnpparibas.com intesasanpaolo.com caixabank.es bradesco.com.br
scotiabank.com desjardins.com commbank.com.au westpac.com.au usps.com fedex.com dhl.com royalmail.com auspost.com.au
correos.es xfinity.com verizon.com att.com irs.gov
`);

export const EVERYDAY_WORDS = new Set(
  words('apple outlook amazon booking chase ledger discord telegram twitter allegro adobe icloud tiktok'),
);

/** Brands' own domains that look like bait or a typo. The guard's lists of popular sites hold most of the others. */
export const OWN_DOMAINS: string[] = words(`
paypal-communication.com paypal-community.com paypal-corp.com paypal-prepaid.com paypal-support.com paypal-gifts.com
paypalcredit.com paypal-status.com appleid.com apple-support.com microsoftsupport.com microsoftstore.com
microsoft365.com office365.net facebookmail.com facebooksupport.com googlewallet.com amazonpay.com amazonpayments.com
amazonsupport.com dropboxmail.com docusignmail.com chaseonline.com citibankonline.com wellsfargoadvisors.com
uspsoig.gov royalmailgroup.com whatsapp-plus.net telegram-cdn.org discord.gift discord.gifts discordstatus.com
githubstatus.com verizonwireless.com coinbase-wallet.com ledgerwallet.com
`);

/** Words that phishing names use as bait, such as "login" or "refund". */
export const BAIT: RegExp =
  /log-?[io]n|sign-?in|verif|secur(?:e|ity)|account|confirm|billing|invoice|refund|recover|restore|unlock|suspend|validat|password|wallet|airdrop|giveaway|claim|reward|helpdesk|support|update|alert|redeliver|parcel|nitro/;

/** Hosts that carry other sites' names on purpose: proxies, CDNs and blocklists. */
export const CARRIER: RegExp =
  /(?:^|[.-])(?:\w*proxy\w*|cdn\w*|\w*cdn|edge\w*|m?cas|oclc|dnsbl|rbl|dbl|uribl|surbl|rhsbl|cache|mirror|g?s?lb|waf|translate|corp|lan|local|internal|_\w+)(?:[.-]|$)/;
