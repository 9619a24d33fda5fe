/** Names that few people type but much depends on: updates, certificates, CDNs, registries, clouds and storage. */
export const INFRASTRUCTURE: string = `
# Google
gstatic.com googleusercontent.com googlevideo.com ggpht.com gvt{1,2,3}.com 1e100.net ytimg.com youtube-nocookie.com
googlesyndication.com googleadservices.com googletagmanager.com googletagservices.com google-analytics.com
doubleclick.net app-measurement.com crashlytics.com recaptcha.net pki.goog dns.google ampproject.org android.com
chromium.org chrome.com googlesource.com googlemail.com googledomains.com googlegroups.com googlezip.net forms.gle
firebase.com gcr.io pkg.dev widevine.com adtrafficquality.google withgoogle.com
# Microsoft
microsoftonline.com microsoftonline-p.com microsoftonline.cn windows.com windows.net windowsupdate.com
windowsazure.com azure.com azure.net azure-dns.{com,net,org,info} azurecr.io msedge.net {a,b,c,e,k,l,s,t}-msedge.net
{ax,spo,wac,dual-s,fb-t,ln}-msedge.net msftconnecttest.com msftncsi.com msftauth.net msftauthimages.net msauth.net
msidentity.com msecnd.net msocdn.com mshome.net office.net office.com onenote.com onenote.net onedrive.com 1drv.com
sharepointonline.com svc.ms sfx.ms gfx.ms s-microsoft.com live.net lync.com cloud.microsoft static.microsoft
usercontent.microsoft onmicrosoft.com visualstudio.com vsassets.io vscode.dev vscode-cdn.net xboxlive.com
xboxservices.com aspnetcdn.com dynamics.com powerapps.com powerbi.com sway.com appcenter.ms nelreports.net bing.net
microsoftapp.net msappproxy.net clarity.ms skype.net skypeassets.com
# Apple, Amazon, Meta and other large operators
icloud-content.com apple-dns.net apple-cloudkit.com aaplimg.com mzstatic.com cdn-apple.com me.com mac.com itunes.com
safebrowsing.apple amazonaws.com amazonaws.com.cn awsstatic.com amazontrust.com amazon-adsystem.com a2z.com aws.dev
amazon.dev media-amazon.com ssl-images-amazon.com images-amazon.com amazonvideo.com amazonalexa.com aiv-cdn.net
aiv-delivery.net awsglobalaccelerator.com awstrack.me amazonses.com fbcdn.net facebook.net fbsbx.com fb.com
cdninstagram.com whatsapp.net twimg.com licdn.com pinimg.com redditmedia.com redditstatic.com sc-cdn.net yimg.com
yahoodns.net nflxvideo.net nflximg.net nflximg.com nflxso.net nflxext.com scdn.co spotifycdn.com ttvnw.net jtvnw.net
tiktokcdn.com tiktokcdn-us.com tiktokv.com tiktokv.us byteoversea.com ibytedtos.com bytedance.com byteimg.com
pstatp.com snssdk.com alicdn.com aliyun.com alibabacloud.com alidns.com mmstat.com qpic.cn gtimg.com gtimg.cn qlogo.cn
qcloud.com myqcloud.com tencent-cloud.net bdstatic.com bdimg.com sinaimg.cn 126.net 127.net hdslb.com zhimg.com
360buyimg.com yandex.net yastatic.net userapi.com vkuser.net mycdn.me imgsmail.ru pstatic.net daumcdn.net
kakaocdn.net line-scdn.net line-apps.com ebaystatic.com ebayimg.com paypalobjects.com steamstatic.com
steamcontent.com steamserver.net steamusercontent.com rbxcdn.com playstation.net nintendo.net adobe.io adobedtm.com
typekit.net adobelogin.com samsungcloud.com samsungapps.com samsungcloudsolution.com samsungqbe.com miui.com
xiaomi.net hicloud.com dbankcloud.com dbankcdn.com heytapmobi.com lgtvsdp.com lgappstv.com rokutime.com
adobe.net adobedc.net acrobat.com netflix.net pinterest.net box.net microsoft.us office365.us powerplatform.com
yammer.com wbx2.com webexcontent.com atl-paas.net grammarly.io awswaf.com bamgrid.com squarespace-cdn.com
shopifycloud.com samsungosp.com samsungdm.com samsunghealth.com mlstatic.com ibyteimg.com byteoversea.net
tiktokcdn-eu.com capcut.com xtracloud.net mediatek.com sophosupd.com
# Agents that run on managed machines and in apps
thousandeyes.com auvik.com arcticwolf.com arcticwolf.net tanium.com cyberark.com threatlocker.com splashtop.com
ninjarmm.com connectwise.com kaseya.com datto.com jamf.com jamfcloud.com code42.com veeam.com acronis.com
goguardian.com classlink.com opsgenie.com ukg.com ultipro.com appsflyer.com adjust.com applovin.com braze.com
posthog.com launchdarkly.com datadome.co life360.com truecaller.com wyze.com ezviz.com hikvision.com tuya.com
# CDNs and DNS
cloudflare.com cloudflare.net cloudflare-dns.com cloudflareinsights.com cloudflarestream.com cloudflareclient.com
one.one.one akamai.com akamaitechnologies.com akam.net akstat.io fastly.com fastly.net fastly-edge.com edgecastcdn.net
llnwd.net hwcdn.net cdn77.com cdn77.org bunny.net keycdn.com stackpathcdn.com cachefly.net incapdns.net sucuri.net
gcore.com gcdn.co jsdelivr.net unpkg.com cdnjs.com bootstrapcdn.com jquery.com fontawesome.com statically.io
githack.com rawgit.com esm.sh imgix.net cloudinary.com imagekit.io ucarecdn.com wp.com w.org gravatar.com
root-servers.net gtld-servers.net iana.org icann.org ietf.org ripe.net arin.net apnic.net lacnic.net afrinic.net
quad9.net opendns.com umbrella.com nextdns.io adguard.com adguard-dns.com adguard-dns.io adtidy.org pi-hole.net
nsone.net ultradns.com ultradns.net dynect.net domaincontrol.com registrar-servers.com dnsmadeeasy.com noip.com
afraid.org ntp.org nist.gov ipify.org ipinfo.io ip-api.com icanhazip.com ifconfig.me ifconfig.co ipapi.co
# Certificates and identity
letsencrypt.org lencr.org digicert.com globalsign.com globalsign.net sectigo.com usertrust.com comodoca.com
comodo.com entrust.net identrust.com verisign.com thawte.com geotrust.com rapidssl.com symcb.com symcd.com ssl.com
zerossl.com starfieldtech.com okta.com oktacdn.com auth0.com onelogin.com duosecurity.com duo.com pingidentity.com
hcaptcha.com
# Code, packages and operating systems
github.com github.dev githubassets.com githubcopilot.com ghcr.io gitlab.com bitbucket.org codeberg.org gitee.com
gitea.com gitcode.com sr.ht sourceforge.net launchpad.net npmjs.com npmjs.org yarnpkg.com nodejs.org deno.land
pypi.org pythonhosted.org python.org anaconda.com anaconda.org rubygems.org ruby-lang.org crates.io rust-lang.org
go.dev golang.org maven.org apache.org gradle.org sonatype.com nuget.org powershellgallery.com chocolatey.org
packagist.org php.net cpan.org perl.org r-project.org brew.sh docker.com docker.io quay.io k8s.io kubernetes.io
hashicorp.com terraform.io debian.org ubuntu.com canonical.com snapcraft.io snapcraftcontent.com flathub.org
fedoraproject.org redhat.com centos.org rockylinux.org almalinux.org archlinux.org alpinelinux.org opensuse.org
suse.com gentoo.org freebsd.org openbsd.org kernel.org gnu.org linuxmint.com raspberrypi.com raspberrypi.org
openwrt.org f-droid.org mozilla.org mozilla.com mozilla.net firefox.com mozgcp.net thunderbird.net torproject.org
videolan.org 7-zip.org libreoffice.org openssl.org postgresql.org mysql.com sqlite.org nginx.org nginx.com
huggingface.co jetbrains.com java.com eclipse.org notepad-plus-plus.org win-rar.com rarlab.com sysinternals.com
# File sharing, pastes and gateways
dropbox.com dropboxusercontent.com dropboxapi.com dropboxstatic.com box.com boxcloud.com mega.nz mega.io mega.co.nz
mediafire.com 4shared.com sendspace.com wetransfer.com we.tl pcloud.com pcloud.link gofile.io pixeldrain.com
catbox.moe file.io filebin.net transfer.sh temp.sh tmpfiles.org uguu.se workupload.com upload.ee ufile.io files.fm
filemail.com swisstransfer.com krakenfiles.com anonfiles.com dropmefiles.com yadi.sk terabox.com sync.com
sharefile.com egnyte.com hightail.com limewire.com pastebin.com paste.ee pastebin.pl hastebin.com rentry.co rentry.org
dpaste.com dpaste.org justpaste.it controlc.com privatebin.net termbin.com telegra.ph graph.org imgur.com ibb.co
imgbb.com postimg.cc gyazo.com prnt.sc imageshack.com photobucket.com giphy.com tenor.com discordapp.com
discordapp.net discord.gg discord.media ipfs.io ipfs.tech dweb.link cloudflare-ipfs.com cf-ipfs.com w3s.link
nftstorage.link pinata.cloud infura.io arweave.net storjshare.io filebase.com backblaze.com backblazeb2.com
wasabisys.com archive.org archive.ph archive.is archive.today
# Clouds, hosts and registrars
digitalocean.com linode.com vultr.com hetzner.com hetzner.de ovh.com ovh.net ovhcloud.com scaleway.com ionos.com
ionos.de strato.de hostinger.com bluehost.com hostgator.com dreamhost.com siteground.com godaddy.com secureserver.net
wsimg.com namecheap.com gandi.net porkbun.com oraclecloud.com heroku.com vercel.com render.com fly.io replit.com
glitch.com codepen.io jsfiddle.net codesandbox.io ngrok.com tailscale.com zerotier.com supabase.com wix.com
wixstatic.com editmysite.com webflow.com website-files.com framer.com shopify.com shopifycdn.com cpanel.net
# Mail and messaging
sendgrid.com sendgrid.net mailchimp.com mailchi.mp list-manage.com mandrillapp.com mailgun.com mailgun.org mailjet.com
sendinblue.com brevo.com sibforms.com constantcontact.com rs6.net campaign-archive.com createsend.com klaviyo.com
mailerlite.com postmarkapp.com sparkpostmail.com exacttarget.com pphosted.com proofpoint.com mimecast.com twilio.com
onesignal.com pusher.com pubnub.com
# Security vendors and the sites that feeds link to
virustotal.com abuse.ch phishtank.com phishtank.org openphish.com urlscan.io any.run hybrid-analysis.com tria.ge
joesandbox.com shodan.io censys.io abuseipdb.com spamhaus.org alienvault.com talosintelligence.com mitre.org
misp-project.org circl.lu cert.pl sans.org sans.edu crowdsec.net emergingthreats.net haveibeenpwned.com clamav.net
avast.com avg.com avcdn.net avira.com bitdefender.com bitdefender.net eset.com welivesecurity.com kaspersky.com
kaspersky-labs.com malwarebytes.com mcafee.com norton.com symantec.com sophos.com sophosxl.net trendmicro.com
f-secure.com webroot.com crowdstrike.com cloudsink.net sentinelone.com sentinelone.net paloaltonetworks.com
fortinet.com fortinet.net fortiguard.com checkpoint.com zscaler.com zscaler.net netskope.com goskope.com qualys.com
tenable.com rapid7.com infoblox.com mandiant.com knowbe4.com
cert.org first.org cert.gov.ua cert.be cert.at cert.br jpcert.or.jp ssi.gouv.fr ncsc.nl usom.gov.tr shadowserver.org
phishstats.info malware-traffic-analysis.net securelist.com volexity.com citizenlab.ca recordedfuture.com sekoia.io
group-ib.com huntress.com thedfirreport.com greynoise.io domaintools.com netcraft.com urlquery.net urlvoid.com
malwaredomainlist.com cybercrime-tracker.net bambenekconsulting.com dshield.org blocklist.de threatminer.org
infosec.exchange malshare.com vx-underground.org tweetfeed.live drweb.com gdata.de withsecure.com zimperium.com
# Forms, documents and campaigns that anyone can publish
formspree.io formsubmit.co submit-form.com getform.io formsite.com formbold.com formcrafts.com paperform.co fillout.com
youform.com feathery.io surveyheart.com surveysparrow.com questionpro.com survio.com formaloo.com zohopublic.{com,eu,in}
emailjs.com web3forms.com pubhtml5.com fliphtml5.com anyflip.com flipbooklet.com heyzine.com publuu.com calameo.com
flowpaper.com dochub.com pdffiller.com signnow.com adobesign.com echosign.com smore.com visme.co venngage.com
piktochart.com genial.ly genially.com pitch.com tome.app beautiful.ai milanote.com nuclino.com slite.com
larksuite.com craft.do scribehow.com wakelet.com penzu.com write.as teletype.in cakeresume.com intensedebate.com
hubspotlinks.com hubspotemail.net mjt.lu sendibt{2,3}.com sendibm{1,3}.com mlsend.com aweber.com getresponse.com
convertkit.com kit.com beehiiv.com acemlna.com activecampaign.com cmail{19,20}.com klclick.com klclick1.com
elasticemail.com smtp2go.com sendpulse.com unisender.com benchmarkemail.com emltrk.com govdelivery.com
# Services that malware calls, and that everyone else does too
webhook.site pipedream.com requestbin.com mocky.io mockbin.org jsonbin.io npoint.io jsonkeeper.com ipwho.is ipwhois.app
ipapi.com ip.sb ipecho.net ident.me myip.com myexternalip.com wtfismyip.com whatismyip.com whatismyipaddress.com
geoplugin.net geojs.io db-ip.com maxmind.com freegeoip.app reallyfreegeoip.org ipgeolocation.io 2ip.ru ipip.net
checkip.dyndns.org bnbchain.org binance.org ankr.com alchemy.com publicnode.com walletconnect.{com,org} solana.com
rustdesk.com atera.com ammyy.com ultraviewer.net nirsoft.net winscp.net nmap.org
# More file and text hosts
1fichier.com rapidgator.net turbobit.net uploadhaven.com zippyshare.com bayfiles.com easyupload.io filetransfer.io
file.garden fex.net dropmefiles.net fromsmash.com transfernow.net sendgb.com send.cm send.now oshi.at bashupload.com
qu.ax pomf.lain.la x0.at envs.sh lanzou{,i,x,w}.com weiyun.com aliyundrive.com 123pan.com cowtransfer.com
gigafile.nu firestorage.jp uloz.to chomikuj.pl wormhole.app icedrive.net koofr.net opendrive.com nextcloud.com
top4top.io imgbox.com imgpile.com iili.io freeimage.host postimages.org imagebam.com pasteboard.co streamable.com
pastecode.io pastes.io paste.rs paste.c-net.org pastefy.app ghostbin.com textbin.net sprunge.us ix.io nopaste.net
fileplanet.com onlinedown.net gitflic.ru gitverse.ru notabug.org osdn.net
# Access providers, whose customers' lines have names below them, and Disqus's link redirector
bbtec.net suddenlink.net disq.us
`;
