/** Well-known sites. Each is protected with all its hosts, since blocking it would do more harm than any page on it. */
export const SITES: string = `
# Search, portals and mail
google.{com,ad,ae,al,am,at,az,ba,be,bg,by,ca,ch,cl,cm,cn,co.ao,co.cr,co.id,co.il,co.in,co.jp,co.ke,co.kr,co.ma,co.nz,
  co.th,co.tz,co.ug,co.uk,co.uz,co.ve,co.za,co.zw,com.ar,com.au,com.bd,com.bh,com.bo,com.br,com.co,com.cu,com.cy,com.do,
  com.ec,com.eg,com.et,com.gh,com.gt,com.hk,com.kh,com.kw,com.lb,com.mm,com.mt,com.mx,com.my,com.ng,com.np,com.om,
  com.pa,com.pe,com.ph,com.pk,com.pr,com.py,com.qa,com.sa,com.sg,com.sv,com.tr,com.tw,com.ua,com.uy,com.vn,cz,de,dk,dz,
  ee,es,fi,fr,ge,gr,hn,hr,hu,ie,iq,is,it,jo,kz,lk,lt,lu,lv,md,me,mk,mn,nl,no,org,pl,pt,ro,rs,ru,se,si,sk,sn,tn}
gmail.com blogger.com youtube.com bing.com msn.com live.com outlook.com hotmail.com yahoo.{com,co.jp,net} aol.com
duckduckgo.com ecosia.org qwant.com startpage.com brave.com ask.com baidu.com sogou.com so.com 360.cn qq.com 163.com
126.com sina.com.cn sina.cn sohu.com yandex.{ru,com,com.tr,kz,by} ya.ru mail.ru rambler.ru dzen.ru naver.com daum.net
seznam.cz wp.pl onet.pl interia.pl o2.pl web.de gmx.{de,net,com,at,ch} t-online.de libero.it virgilio.it free.fr
laposte.net uol.com.br globo.com terra.com.br sapo.pt ukr.net abv.bg rediff.com proton.me protonmail.com tuta.com
fastmail.com zoho.{com,eu,in} mail.com goo.ne.jp livedoor.com nifty.com biglobe.ne.jp ameblo.jp fc2.com
# Social networks, chat and forums
facebook.com instagram.com messenger.com whatsapp.com threads.net threads.com meta.com twitter.com x.com linkedin.com
pinterest.{com,co.uk,de,fr,es,jp,ca} reddit.com snapchat.com tiktok.com douyin.com kuaishou.com weibo.com wechat.com
zhihu.com douban.com xiaohongshu.com vk.com vk.ru ok.ru telegram.org telegram.me discord.com signal.org viber.com
line.me kakao.com zalo.me skype.com bsky.app bsky.social mastodon.social matrix.org quora.com medium.com flickr.com
deviantart.com behance.net dribbble.com meetup.com nextdoor.com patreon.com ko-fi.com buymeacoffee.com tinder.com
bumble.com match.com stackoverflow.com stackexchange.com superuser.com serverfault.com askubuntu.com ycombinator.com
dev.to csdn.net cnblogs.com habr.com qiita.com note.com 4chan.org disqus.com goodreads.com wattpad.com pixiv.net
# Makers of devices and software
microsoft.com apple.com icloud.com samsung.com huawei.com xiaomi.com mi.com oppo.com vivo.com oneplus.com lg.com
sony.com lenovo.com dell.com hp.com hpe.com asus.com acer.com msi.com gigabyte.com intel.com amd.com nvidia.com
qualcomm.com broadcom.com ibm.com oracle.com sap.com cisco.com meraki.com juniper.net netgear.com tp-link.com ui.com
ubnt.com mikrotik.com synology.com qnap.com avm.de logitech.com canon.com epson.com brother.com philips.com
siemens.com bosch.com garmin.com fitbit.com sonos.com roku.com ring.com nest.com tesla.com adobe.com autodesk.com
vmware.com citrix.com opera.com vivaldi.com unity.com unity3d.com mathworks.com corel.com ccleaner.com
softonic.com softpedia.com filehippo.com uptodown.com apkmirror.com apkpure.com cnet.com majorgeeks.com ninite.com
# Work
zoom.us zoom.com slack.com slack-edge.com webex.com gotomeeting.com goto.com logmein.com ringcentral.com
teamviewer.com anydesk.com salesforce.com force.com hubspot.com hsforms.com atlassian.com atlassian.net trello.com
asana.com monday.com clickup.com basecamp.com notion.so notion.com evernote.com airtable.com smartsheet.com miro.com
figma.com canva.com lucid.app prezi.com gamma.app coda.io quip.com padlet.com loom.com calendly.com doodle.com
docusign.com docusign.net pandadoc.com docsend.com hellosign.com typeform.com jotform.com surveymonkey.com tally.so
qualtrics.com formstack.com wufoo.com cognitoforms.com 123formbuilder.com forms.app eventbrite.com service-now.com
servicenow.com workday.com myworkday.com adp.com intuit.com xero.com sage.com netsuite.com concursolutions.com
grammarly.com deepl.com lastpass.com 1password.com bitwarden.com dashlane.com nordvpn.com expressvpn.com
protonvpn.com mullvad.net openvpn.net wireguard.com datadoghq.com newrelic.com sentry.io splunk.com elastic.co
grafana.com pagerduty.com mongodb.com snowflake.com databricks.com tableau.com postman.com zapier.com ifttt.com
intercom.com intercom.io indeed.com glassdoor.com upwork.com fiverr.com freelancer.com xing.com issuu.com scribd.com
slideshare.net flipsnack.com yumpu.com wordpress.org drupal.org joomla.org w3.org w3schools.com schema.org
openai.com chatgpt.com oaistatic.com oaiusercontent.com anthropic.com claude.ai perplexity.ai deepseek.com mistral.ai
# Shopping, travel and delivery
amazon.{com,ae,ca,cn,co.jp,co.uk,co.za,com.au,com.be,com.br,com.mx,com.tr,de,eg,es,fr,ie,in,it,nl,pl,sa,se,sg}
ebay.{com,at,be,ca,ch,co.uk,com.au,de,es,fr,ie,it,nl,pl} aliexpress.{com,us,ru} alibaba.com taobao.com tmall.com
1688.com jd.com pinduoduo.com meituan.com temu.com shein.com rakuten.{com,co.jp} mercari.com coupang.com flipkart.com
shopee.{com,sg,co.id,com.my,ph,vn,co.th,tw,com.br} lazada.com tokopedia.com mercadolibre.{com,com.ar,com.mx}
mercadolivre.com.br walmart.com target.com costco.com bestbuy.com homedepot.com lowes.com wayfair.com macys.com
kroger.com walgreens.com cvs.com etsy.com newegg.com craigslist.org ikea.com zalando.{com,de} otto.de
kleinanzeigen.de leboncoin.fr cdiscount.com fnac.com bol.com marktplaats.nl allegro.pl allegrolokalnie.pl
olx.{com,pl,ua,ro,com.br,pt} vinted.{com,fr,de,pl,co.uk} avito.ru ozon.ru wildberries.ru trendyol.com tesco.com
argos.co.uk asos.com hm.com zara.com nike.com adidas.com booking.com airbnb.com expedia.com hotels.com agoda.com
trip.com ctrip.com tripadvisor.com kayak.com skyscanner.net uber.com lyft.com bolt.eu grab.com doordash.com
instacart.com yelp.com trustpilot.com zillow.com realtor.com rightmove.co.uk marriott.com hilton.com delta.com
united.com aa.com southwest.com ryanair.com easyjet.com lufthansa.com britishairways.com airfrance.com klm.com
emirates.com qantas.com bahn.de sncf.com sncf-connect.com ticketmaster.com ups.com fedex.com dhl.{com,de} usps.com
dpd.com gls-group.com royalmail.com evri.com laposte.fr deutschepost.de post.ch postnl.nl bpost.be correos.es
poste.it inpost.pl poczta-polska.pl postnord.com auspost.com.au canadapost-postescanada.ca japanpost.jp
correios.com.br 17track.net
# Money
paypal.com paypal.me venmo.com cash.app zellepay.com stripe.com stripe.network squareup.com adyen.com klarna.com
wise.com revolut.com n26.com monzo.com payoneer.com westernunion.com alipay.com paytm.com visa.com mastercard.com
americanexpress.com discover.com chase.com jpmorgan.com bankofamerica.com wellsfargo.com citi.com citibank.com
usbank.com pnc.com truist.com capitalone.com td.com ally.com usaa.com navyfederal.org schwab.com fidelity.com
vanguard.com morganstanley.com goldmansachs.com robinhood.com etrade.com experian.com equifax.com transunion.com
hsbc.{com,co.uk,com.hk} barclays.co.uk lloydsbank.com natwest.com nationwide.co.uk halifax.co.uk
santander.{com,co.uk,com.br,pl} bbva.{com,es,mx} caixabank.es ing.{com,nl,de,be,pl} rabobank.nl abnamro.nl
deutsche-bank.de commerzbank.de sparkasse.de postbank.de dkb.de bnpparibas.com credit-agricole.fr
societegenerale.fr labanquepostale.fr intesasanpaolo.com unicredit.it ubs.com nordea.com danskebank.dk swedbank.se
pkobp.pl mbank.pl sberbank.ru tbank.ru rbc.com rbcroyalbank.com scotiabank.com bmo.com cibc.com desjardins.com
commbank.com.au westpac.com.au anz.com anz.com.au nab.com.au itau.com.br bradesco.com.br bb.com.br nubank.com.br
hdfcbank.com icicibank.com sbi.co.in icbc.com.cn mufg.jp smbc.co.jp smbc-card.com dbs.com coinbase.com binance.com
kraken.com crypto.com okx.com bybit.com kucoin.com gemini.com blockchain.com metamask.io ledger.com trezor.io
trustwallet.com opensea.io uniswap.org etherscan.io ethereum.org bitcoin.org coinmarketcap.com coingecko.com
tradingview.com investing.com gofundme.com kickstarter.com
# News and reference
wikipedia.org wikimedia.org wiktionary.org wikidata.org mediawiki.org fandom.com wikihow.com britannica.com
openstreetmap.org imdb.com bbc.com bbc.co.uk bbci.co.uk cnn.com nytimes.com washingtonpost.com wsj.com usatoday.com
latimes.com nypost.com foxnews.com nbcnews.com cbsnews.com cnbc.com go.com npr.org pbs.org apnews.com reuters.com
bloomberg.com forbes.com businessinsider.com ft.com economist.com time.com politico.com huffpost.com buzzfeed.com
theguardian.com dailymail.co.uk telegraph.co.uk independent.co.uk sky.com aljazeera.com dw.com spiegel.de bild.de
zeit.de welt.de faz.net sueddeutsche.de tagesschau.de heise.de lemonde.fr lefigaro.fr elpais.com elmundo.es marca.com
corriere.it repubblica.it nos.nl nu.nl cbc.ca abc.net.au nhk.or.jp asahi.com indiatimes.com ndtv.com rbc.ru ria.ru
xinhuanet.com people.com.cn scmp.com techcrunch.com theverge.com wired.com arstechnica.com zdnet.com theregister.com
bleepingcomputer.com krebsonsecurity.com thehackernews.com espn.com nba.com nfl.com mlb.com fifa.com uefa.com
weather.com accuweather.com webmd.com mayoclinic.org healthline.com speedtest.net ookla.com
# Media and games
netflix.com primevideo.com disneyplus.com disney.com hulu.com max.com hbomax.com paramountplus.com peacocktv.com
crunchyroll.com plex.tv pluto.tv twitch.tv kick.com vimeo.com dailymotion.com rumble.com bilibili.com iqiyi.com
youku.com nicovideo.jp rutube.ru spotify.com soundcloud.com deezer.com pandora.com tidal.com audible.com shazam.com
unsplash.com pexels.com pixabay.com shutterstock.com gettyimages.com freepik.com steampowered.com steamcommunity.com
epicgames.com ea.com ubisoft.com ubi.com blizzard.com battle.net activision.com riotgames.com rockstargames.com
roblox.com minecraft.net mojang.com xbox.com playstation.com nintendo.com gog.com nexusmods.com curseforge.com
chess.com lichess.org ign.com supercell.com king.com tencent.com netease.com
# Carriers
att.com att.net verizon.com t-mobile.com comcast.com comcast.net xfinity.com spectrum.com spectrum.net charter.com
cox.com bt.com ee.co.uk o2.co.uk virginmedia.com vodafone.{com,de,co.uk,it,es} telekom.{com,de} orange.{com,fr,pl,es}
sfr.fr bouyguestelecom.fr telefonica.com movistar.es tim.it kpn.com swisscom.ch telia.se telenor.no rogers.com bell.ca
telus.com telstra.com.au optus.com.au jio.com airtel.in docomo.ne.jp au.com softbank.jp starlink.com 3gppnetwork.org
# Government, science and learning
usa.gov irs.gov ssa.gov nih.gov cdc.gov fda.gov nasa.gov noaa.gov weather.gov state.gov whitehouse.gov cisa.gov
fbi.gov ftc.gov sec.gov va.gov loc.gov login.gov canada.ca hmrc.gov.uk ncsc.gov.uk europa.eu bund.de service-public.fr
impots.gouv.fr ameli.fr admin.ch overheid.nl my.gov.au ato.gov.au gosuslugi.ru un.org who.int worldbank.org imf.org
redcross.org amnesty.org eff.org creativecommons.org change.org mit.edu harvard.edu stanford.edu berkeley.edu
cmu.edu cornell.edu princeton.edu yale.edu columbia.edu ox.ac.uk cam.ac.uk ethz.ch cern.ch arxiv.org doi.org orcid.org
nature.com science.org springer.com sciencedirect.com elsevier.com wiley.com ieee.org acm.org jstor.org
researchgate.net academia.edu zenodo.org kaggle.com coursera.org edx.org udemy.com khanacademy.org duolingo.com
quizlet.com instructure.com blackboard.com moodle.org
`;
