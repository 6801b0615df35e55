var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:!0})},__copyProps=(to,from,except,desc)=>{if(from&&typeof from=="object"||typeof from=="function")for(let key of __getOwnPropNames(
from))!__hasOwnProp.call(to,key)&&key!==except&&__defProp(to,key,{get:()=>from[key],enumerable:!(desc=__getOwnPropDesc(from,key))||desc.enumerable});return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:!0}),mod);var stdin_exports={};__export(stdin_exports,{openStep:()=>openStep,skip:()=>skip});module.exports=__toCommonJS(stdin_exports);var import_chunk_WWM64S4P=require("./chunk-WWM64S4P.js"),import_chunk_7DC6YHU6=require("./chunk-7DC6YHU6.js"),
import_chunk_OAVOT6PF=require("./chunk-OAVOT6PF.js"),import_chunk_STYL5VAH=require("./chunk-STYL5VAH.js"),import_chunk_RCS3FW6Z=require("./chunk-RCS3FW6Z.js"),import_chunk_BUTNGGXG=require("./chunk-BUTNGGXG.js"),
import_chunk_4JRP6GRT=require("./chunk-4JRP6GRT.js"),import_chunk_SDKVMWQH=require("./chunk-SDKVMWQH.js"),import_chunk_MQUPS2NU=require("./chunk-MQUPS2NU.js"),import_chunk_J4AQHNFS=require("./chunk-J4AQHNFS.js"),
import_chunk_KBAWSQTE=require("./chunk-KBAWSQTE.js"),import_chunk_PYUUXM73=require("./chunk-PYUUXM73.js"),import_chunk_XTDUSKHQ=require("./chunk-XTDUSKHQ.js"),import_chunk_KURAVAGM=require("./chunk-KURAVAGM.js"),
import_chunk_Y5MX2EPP=require("./chunk-Y5MX2EPP.js"),import_chunk_FVFGFBL3=require("./chunk-FVFGFBL3.js"),import_chunk_36Q7X737=require("./chunk-36Q7X737.js"),import_chunk_FCRYXT6A=require("./chunk-FCRYXT6A.js"),
import_chunk_ZENQ4PS4=require("./chunk-ZENQ4PS4.js"),import_chunk_4UJRGU6J=require("./chunk-4UJRGU6J.js"),import_promises=require("node:timers/promises"),import_promises2=require("node:timers/promises"),
import_promises3=require("node:timers/promises"),import_promises4=require("node:fs/promises"),import_node_os=require("node:os"),import_node_path=require("node:path"),MAX_COUNT={error:10,warning:9},MAX_LENGTH=4e3;
function annotation(level,message,source){return source?.isPublished?{level,message:`${source.file}:${source.line}: ${message}`}:{level,message,file:source?.file,startLine:source?.line}}function conflictAnnotation({
id,conflicts,forced,source}){let heading=forced?`${(0,import_chunk_4JRP6GRT.nameOf)(id)} takes over fields that other managers own:`:`${(0,import_chunk_4JRP6GRT.nameOf)(id)} conflicts with other manag\
ers. Drop these fields, or take them with force-conflicts:`,lines=conflicts.map(({path,manager})=>`${(0,import_chunk_FCRYXT6A.printPath)(path)} (${manager})`);return annotation(forced?"warning":"error",
[heading,...lines].join(`
`),source)}function statusAnnotations({status,suspension}){let bad=status?.objects.filter(({health})=>health==="unhealthy"||health==="unknown")??[];return[...suspension?[annotation("warning",`The set \
is ${(0,import_chunk_Y5MX2EPP.describeSuspension)(suspension)}`)]:[],...status?.deployed===!1?[annotation("error","The set is not deployed.")]:[],...bad.map(({id,message})=>annotation("error",`${(0,import_chunk_4JRP6GRT.nameOf)(
id)}: ${message}`))]}function annotationsOfSet(report,run){let{command,subject,objects,faults,warnings,outcome,hasChanges}=report,sources=(0,import_chunk_MQUPS2NU.memoize)(()=>new Map(objects.map(({id,
source})=>[(0,import_chunk_4JRP6GRT.keyOf)(id),source]))),failedObjects=outcome?.objects.filter(({state})=>["failed","unhealthy","not-undone"].includes(state))??[],drifted=command==="drift"&&hasChanges&&
faults.length===0,reasons=outcome?.status==="skipped"&&!run.failed?[]:outcome?.reasons??[];return[...statusAnnotations(report),...faults.map(({message,source})=>annotation("error",message,source)),...reasons.
map(reason=>annotation("error",reason)),...drifted?[annotation("error",`The cluster differs from the manifests of ${subject.name}.`)]:[],...objects.flatMap(({id,error:error2,source})=>error2?[annotation(
"error",`${(0,import_chunk_4JRP6GRT.nameOf)(id)}: ${error2}`,source)]:[]),...failedObjects.map(({id,state,message})=>annotation("error",`${(0,import_chunk_4JRP6GRT.nameOf)(id)}: ${message??state}`,sources().
get((0,import_chunk_4JRP6GRT.keyOf)(id)))),...warnings.map(warning2=>annotation("warning",warning2)),...objects.filter(({conflicts})=>conflicts.length>0).map(conflictAnnotation)]}var MOST_NAMES=5;function annotationsOfFile(run){
let isSkipped=({outcome})=>+(outcome?.status==="skipped"),found=(0,import_chunk_OAVOT6PF.reportsIn)(run).toSorted((a,b)=>isSkipped(a)-isSkipped(b)).flatMap(report=>annotationsOfSet(report,run).map(annotation2=>({
annotation:annotation2,report})));return[...Map.groupBy(found,({annotation:annotation2})=>JSON.stringify(annotation2)).values()].flatMap(same=>{let[first]=same;if(!first)return[];if(first.report===run.
overall)return[first.annotation];let names=[...new Set(same.map(({report})=>report.subject.name))],more=names.length>MOST_NAMES?` and ${names.length-MOST_NAMES} more`:"",message=`[${names.slice(0,MOST_NAMES).
join(", ")}${more}] ${first.annotation.message}`;return[{...first.annotation,message}]})}function truncate(found){let text=found.message.split(`
`).map(import_chunk_KBAWSQTE.plainLine).join(`
`);return{...found,message:text.length>MAX_LENGTH?`${text.slice(0,MAX_LENGTH).toWellFormed()}\u2026`:text}}function annotationsOf(run){let findings=run.overall?annotationsOfFile(run):run.sets.flatMap(
report=>annotationsOfSet(report,run));return["error","warning"].flatMap(level=>{let all=findings.filter(found=>found.level===level);if(all.length<=MAX_COUNT[level])return all.map(truncate);let shown=all.
slice(0,MAX_COUNT[level]-1).map(truncate);return[...shown,annotation(level,`${all.length-shown.length} more are in the log and the job summary.`)]})}var REQUEST_TIMEOUT=15e3,MAX_TOTAL_DELAY=9e4;function delayAfter(error2,attempt,now=Date.
now()){let{status=0,message}=error2,headers=error2.response?.headers??error2.headers??{},isRateLimited=status===429||(status===403||status===0)&&/rate limit/i.test(message);return Number(headers["retr\
y-after"])>=0?Number(headers["retry-after"])*1e3:headers["x-ratelimit-remaining"]==="0"&&headers["x-ratelimit-reset"]?Math.max(0,Number(headers["x-ratelimit-reset"])*1e3-now)+1e3:isRateLimited?6e4:status>=
500||status===408?250*2**attempt:void 0}function isForbidden(error2){return[401,403,404].includes(error2.status??0)&&delayAfter(error2,1)===void 0}function isUnknownCommit({status}){return status===404||
status===422}function connectToGitHub({getOctokit,token,repository,apiUrl},pause=import_promises.setTimeout){let octokit=getOctokit(token,apiUrl?{baseUrl:apiUrl}:{});octokit.hook.before("request",options=>{
options.request={...options.request,signal:AbortSignal.timeout(REQUEST_TIMEOUT)}}),octokit.hook.after("request",({status,data})=>{if(status!==204&&typeof data!="object")throw Object.assign(new Error("\
The reply broke off"),{status:502})});let waited=0;async function shouldRetry({error:error2,attemptNumber}){let delay=delayAfter(error2,attemptNumber);return delay===void 0||waited+delay>MAX_TOTAL_DELAY?
!1:(waited+=delay,await pause(delay),!0)}let[owner="",repo=""]=repository.split("/");return{octokit,repo:{owner,repo},pause,withRetries:work=>(0,import_chunk_STYL5VAH.pRetry)(work,{retries:3,minTimeout:0,
shouldRetry})}}async function failAfter(milliseconds,message){throw await(0,import_promises2.setTimeout)(milliseconds,void 0,{ref:!1}),new Error(message)}function failOnceCancelled(signal,grace){let late=new Promise(
done=>signal.aborted?done(0):signal.addEventListener("abort",done)).then(()=>failAfter(grace,"the run was cancelled before GitHub answered"));return late.catch(()=>{}),late}function warn(what,remedy=""){
return error2=>{(0,import_chunk_J4AQHNFS.warning)((0,import_chunk_KBAWSQTE.plainLine)(`${what}: ${error2.message.slice(0,300)}. ${remedy}`.trim()))}}var DELAYS=[500,1e3,2e3];function baseOf({name,branch}){
return name==="push"?branch:void 0}async function readPullOf(client,commit,base){let{data}=await client.withRetries(()=>client.octokit.rest.repos.listPullRequestsAssociatedWithCommit({...client.repo,commit_sha:commit,
per_page:100})),merged=data.filter(pull=>pull.merged_at&&pull.base.ref===(base??pull.base.ref)),found=merged.find(pull=>pull.merge_commit_sha===commit)??merged[0];return found&&{number:found.number,head:found.
head.sha}}async function findPull(client,event,waits){let{commit}=event.provenance;if(event.pull||!commit)return event.pull;for(let delay of[0,...waits?DELAYS:[]]){delay>0&&await client.pause(delay);let found=await readPullOf(
client,commit,baseOf(event)).catch(error2=>{if(!isUnknownCommit(error2)||!event.commit||event.commit===commit)throw error2;return readPullOf(client,event.commit,baseOf(event))});if(found)return found}}
async function hasNewerHead({octokit,repo},{number,head}){try{return(await octokit.rest.pulls.get({...repo,pull_number:number})).data.head.sha!==head}catch{return!1}}async function readPullState({octokit,
repo,withRetries},{pull}){if(!pull)throw new Error("The event names no pull request");let{data}=await withRetries(()=>octokit.rest.pulls.get({...repo,pull_number:pull.number}));if(data.state!=="open"&&
data.state!=="closed")throw new Error("Its answer has no state");return{isOpen:data.state==="open",head:data.head.sha}}var EDITORS=`query Editors($owner: String!, $repo: String!, $number: Int!, $curso\
r: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      comments(first: 100, after: $cursor) {
        nodes { id lastEditedAt author { __typename login } editor { __typename login } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`;function ignorePermanentError(error2){if(delayAfter(error2,1)!==void 0)throw error2}async function readViewer({octokit}){return(await octokit.graphql("query { viewer { login } }").catch(ignorePermanentError))?.
viewer.login??"github-actions[bot]"}async function readEdits({octokit,repo},number){let edited=new Map,cursor=null;do{let page=await octokit.graphql(EDITORS,{...repo,number,cursor}).then(({repository})=>repository.
pullRequest.comments).catch(ignorePermanentError);if(!page)break;let{nodes,pageInfo}=page;for(let{id,lastEditedAt,author,editor}of nodes){let isOwnEdit=editor!==null&&editor.login===author?.login&&editor.
__typename===author.__typename;edited.set(id,lastEditedAt!==null&&!isOwnEdit)}cursor=pageInfo.hasNextPage?pageInfo.endCursor:null}while(cursor);return edited}function copyRecordAfter(shown,namespace,{
live,served,destroy}){let uid=live?live.get(namespace):shown?.uid;return(destroy==="deleted"||destroy==="found-none")&&!live?.has(namespace)?{destroyed:!0}:!live&&!served?shown:{uid,served:served??(uid&&
shown?.uid===uid?shown.served:void 0)}}function keepsCopyComment(shown,run,update,isLatestPush){let{live,served,destroy}=update;return destroy==="found-none"&&shown.copy?.destroyed?!0:shown.run<=run||
served&&isLatestPush&&served.head!==shown.copy?.served?.head?!1:!live||!shown.copy||live.get(shown.namespace)===shown.copy.uid}function isFromEarlierRun(shown,{run,author}){return shown.run!==run?shown.
run<run:shown.author?.run===run&&(shown.author.attempt??1)<(author?.attempt??1)}function endOfCopy(shown,writer,{live,destroy,isClosing}){let{namespace,copy}=shown;if(!live||copy?.destroyed)return;let uid=live.
get(namespace),isDestroyed2=destroy!==void 0&&uid===void 0;return copy?copy.uid?isDestroyed2||uid!==copy.uid&&isFromEarlierRun(shown,writer)?"deleted":void 0:isDestroyed2&&isClosing&&shown.run<=writer.
run?"closed":void 0:isDestroyed2?"deleted":void 0}function isInCluster(marker,cluster){return marker.uid&&cluster.uid?marker.uid===cluster.uid:marker.cluster===cluster.id}function isAbout(marker,{name,
namespace,environment,cluster}){return marker.environment!==environment||marker.name!==name||marker.namespace!==(namespace??marker.namespace)?!1:!cluster||isInCluster(marker,cluster)}function newestFirst({
marker:a},{marker:b}){return Number(b.merged)-Number(a.merged)||b.run-a.run}function commentsOf(comments,subject){let matching=comments.filter(({marker})=>isAbout(marker,subject)).sort(newestFirst),isSameUrl=({
marker})=>!subject.cluster||marker.cluster===subject.cluster.id,sameUrl=matching.filter(isSameUrl);if(sameUrl.length>0)return Map.groupBy(sameUrl,({marker})=>marker.only);let groups=Map.groupBy(matching,
({marker})=>marker.only);return new Map(groups.entries().map(([only,group])=>[only,group.slice(0,1)]))}function isAmbiguous(comments){return new Set(comments.flatMap(({marker})=>marker.uid??[])).size>
1}function isCommentFinal({merged,applied,author}){return merged&&(applied===!0||!author)}function isNewer(shown,update){return update.copy?keepsCopyComment(shown,update.run,update.copy,!update.hasNewerHead):
shown.merged!==update.merged?shown.merged:isCommentFinal(shown)&&!update.mayReplaceResult?!0:shown.run>update.run&&shown.head!==update.head}function isForACopy({marker:{cluster,author}},update){return cluster!==
(update.subject.cluster?.id??cluster)&&author?.run===update.run&&author.attempt===update.author?.attempt}function isUnclaimed({only,head},update){return update.isReview?only===void 0||head!==update.head:
only===void 0&&update.mayCreate}function isCoveredBy(marker,update){return update.isReview||update.copy&&!update.copy.destroy?!1:update.only===import_chunk_J4AQHNFS.WHOLE_SET?!0:(marker.only??import_chunk_J4AQHNFS.WHOLE_SET)===
import_chunk_J4AQHNFS.WHOLE_SET&&!isCommentFinal(marker)&&update.includes?.(marker.review)===!0}function placeIn(group,update){let{subject,run,head,merged,applied,author}=update,[comment,...duplicates]=group,
shown=comment?.marker;if(!subject.cluster&&(duplicates.length>0||shown?.run===run))return{duplicates:[]};if(isAmbiguous(group))return{duplicates:[]};if(shown?isNewer(shown,update):!update.mayCreate)return{
comment,duplicates:[]};let namespace=subject.namespace??shown?.namespace,cluster=subject.cluster?.id??shown?.cluster;if(!namespace||!cluster)return{duplicates:[]};let kept=shown?.head===head&&!comment?.
edited?shown.review:void 0,marker={name:subject.name,namespace,environment:subject.environment,ephemeral:update.ephemeral,copy:update.copy&&copyRecordAfter(shown?.copy,namespace,update.copy),cluster,uid:subject.
cluster?.uid??shown?.uid,only:update.isReview?update.only:shown?.only??update.only,run:Math.max(run,shown?.run??0),head,merged,applied,author,review:update.isReview?update.review:kept};return{comment,
duplicates,marker}}function isSupersededBy(shown,{copy,only,subject,run,hasNewerHead:hasNewerHead2}){return!copy?.served||only!==import_chunk_J4AQHNFS.WHOLE_SET||hasNewerHead2?!1:shown.only!==import_chunk_J4AQHNFS.WHOLE_SET&&
!shown.superseded&&shown.run<=run&&isAbout(shown,subject)}function placeInOtherCopies(comments,own,update){let{copy,subject}=update;return comments.flatMap(comment=>{let shown=comment.marker;if(!copy||
!subject.cluster||own.includes(comment)||!isInCluster(shown,subject.cluster))return[];let run=Math.max(update.run,shown.run);if(isSupersededBy(shown,update)){let marker={...shown,run,copy:{uid:copy.live?.
get(shown.namespace)},superseded:!0};return[{comment,marker,duplicates:[],notice:"superseded"}]}let notice=endOfCopy(shown,update,copy);return notice?[{comment,marker:{...shown,run,copy:{destroyed:!0}},
duplicates:[],notice}]:[]})}function placeUpdate(comments,update){let candidates=comments.filter(comment=>!isForACopy(comment,update)),byOnly=commentsOf(candidates,update.subject),groupsWhere=test=>[...byOnly.
values()].filter(([first])=>first&&test(first.marker,update)),own=byOnly.get(update.only)??groupsWhere(isUnclaimed)[0],covered=groupsWhere(isCoveredBy).filter(group=>group!==own),groups=own?[own,...covered]:
covered,others=placeInOtherCopies(comments,groups.flat(),update);return groups.length>0?[...groups.map(group=>placeIn(group,update)),...others]:update.copy?.destroy==="deleted"&&others.some(({notice})=>notice===
"deleted")?others:[placeIn([],update),...others]}var COMMENT_LIMIT=65536,FRESH_FOR=1e3;async function writeComment({octokit,repo},pull,placement,text){let{comment,marker,duplicates}=placement;if(!marker)
return comment?.url;let top=`${(0,import_chunk_J4AQHNFS.printMarker)(marker)}

`,body=`${top}${text(COMMENT_LIMIT-top.length,pull,placement)}`.trimEnd(),{issues}=octokit.rest;return comment?(body!==comment.body&&await issues.updateComment({...repo,comment_id:comment.id,body}),await Promise.
allSettled(duplicates.map(({id})=>issues.deleteComment({...repo,comment_id:id}))),comment.url):(await issues.createComment({...repo,issue_number:pull.number,body})).data.html_url}function reviewsIn({pull,
comments},subject,{unappliedOnly}){return[...commentsOf(comments,subject).values()].flatMap(group=>{let[comment]=group;return!comment||isAmbiguous(group)||comment.marker.head!==pull.head?[]:unappliedOnly&&
isCommentFinal(comment.marker)?[]:comment.edited?[{state:"edited",pull:pull.number}]:[{state:"found",review:comment.marker.review}]})}var readViewerOnce=(0,import_chunk_MQUPS2NU.memoize)(client=>readViewer(
client).catch(()=>{}),{cache:new WeakMap});function openThread(client,event,options){let{merge,reviewing,ephemeral,only=import_chunk_J4AQHNFS.WHOLE_SET,now=Date.now}=options,{octokit,repo,withRetries}=client,
viewer=readViewerOnce(client);async function readSnapshot(pull){let[login,all,isOutdated,edits]=await Promise.all([viewer.then(known=>known??readViewer(client)),octokit.paginate(octokit.rest.issues.listComments,
{...repo,issue_number:pull.number,per_page:100}),!merge&&hasNewerHead(client,pull),reviewing||ephemeral?void 0:readEdits(client,pull.number)]);viewer=Promise.resolve(login);let comments=all.flatMap(({
id,node_id,html_url:url,body="",user,created_at,updated_at})=>{let marker=user?.login===login||user?.login===`${login}[bot]`?(0,import_chunk_J4AQHNFS.parseMarker)(body):void 0,edited=edits?.get(node_id)??
updated_at!==created_at;return marker&&marker.ephemeral===ephemeral?[{id,url,body,marker,edited}]:[]});return{pull,comments,hasNewerHead:isOutdated}}async function write(snapshot,request,text){let{run=0,
attempt,job,step}=event.provenance,{source={},copied}=request,placements=placeUpdate(snapshot.comments,{...request,mayCreate:request.mayCreate&&!snapshot.hasNewerHead,hasNewerHead:snapshot.hasNewerHead,
only,ephemeral,run,head:snapshot.pull.head,merged:merge,author:{run,attempt,job,step,source,copied},isReview:reviewing});return(await(0,import_chunk_WWM64S4P.pMap)(placements,placement=>writeComment(client,
snapshot.pull,placement,text),{concurrency:1})).find(Boolean)}let finding=findPull(client,event,options.waitsForPull),latest,readAt;function read(){return latest=finding.then(pull=>pull&&withRetries(()=>readSnapshot(
pull))),readAt=latest.then(now,now),latest}function readAgain(waitsForPull){return finding=finding.catch(()=>{}).then(pull=>pull??findPull(client,event,waitsForPull)),read()}async function readIfStale(){
let time=await readAt;return now()-time<FRESH_FOR&&await latest||readAgain(!1)}return read(),{pull:()=>finding,whenRead:()=>readAt,async readReviews(subject,waitsForPull){let snapshot=await latest??(waitsForPull&&
!options.waitsForPull?await readAgain(!0):void 0);return snapshot&&subject.cluster?reviewsIn(snapshot,subject,options):[]},async isMergedWithoutComment(subject){let snapshot=await latest;return merge&&
snapshot!==void 0&&commentsOf(snapshot.comments,subject).size===0},async readAuthor(subject){let byOnly=commentsOf((await readIfStale())?.comments??[],subject),[newestGroup]=byOnly.values(),marker=(byOnly.
get(only)??newestGroup)?.[0]?.marker;return marker?.cluster===subject.cluster?.id&&marker?.uid===subject.cluster?.uid?marker?.author:void 0},async post(request,text){let first=await readIfStale();if(first)
return withRetries(async attempt=>write(attempt===1?first:await readSnapshot(first.pull),request,text))}}}var DESTROYED="**Preview.** This pull request's own copy has been destroyed.",NOT_FOUND="**Pre\
view.** No copy was found.",LIVE="**Preview.** This pull request's own copy, which is deleted when the pull request closes.",MOST_URLS=20;function openCopyThread({client,event,githubSettings:{only}}){
let thread=openThread(client,event,{only,ephemeral:!0,merge:!1,reviewing:!1,waitsForPull:!1});return{post:(request,text)=>thread.post({...request,subject:{...request.subject,environment:void 0}},text)}}
function copyUpdateOf(run,{pull}){let{liveCopies:live}=run,reports=(0,import_chunk_OAVOT6PF.reportsIn)(run),status=(0,import_chunk_4JRP6GRT.leadOf)(run).outcome?.status;if(reports.some(({subject})=>subject.
destroy==="asked")){let isClosing=pull?.state!=="open";return status!=="applied"?{live,isClosing,destroy:"unfinished"}:{live,isClosing,destroy:reports.some(import_chunk_OAVOT6PF.isDestroyed)?"deleted":
"found-none"}}return!pull||status!=="applied"&&status!=="failed"?{live}:{live,served:{head:pull.head,urls:(0,import_chunk_OAVOT6PF.urlsIn)(run)?.slice(0,MOST_URLS)??[]}}}function describeServed({head,
urls}){let links=urls.map(code=>[{code,isLink:!0}]),where=links.length>0?[": ",...(0,import_chunk_KBAWSQTE.joined)(links,", ")]:["."];return(0,import_chunk_OAVOT6PF.inline)(["The last push that was ap\
plied, ",{code:(0,import_chunk_WWM64S4P.shortSha)(head)},", still serves",...where])}function copyHeading({served,destroy},record,event){if(destroy==="deleted")return DESTROYED;if(destroy==="found-non\
e")return NOT_FOUND;if(!served)return record?.served?`${LIVE}

${describeServed(record.served)}`:LIVE;let{commit}=event.provenance;if(!commit||commit===served.head)return LIVE;let checkout=[" For the push ",{code:(0,import_chunk_WWM64S4P.shortSha)(served.head)},"\
 the workflow checked out ",{code:(0,import_chunk_WWM64S4P.shortSha)(commit)}];return`${LIVE} ${(0,import_chunk_OAVOT6PF.inline)([...checkout,", and the copy was made from that commit."]).trim()}`}function describeNotice(notice,{
name,namespace}){switch(notice){case"deleted":return`${DESTROYED}

${(0,import_chunk_OAVOT6PF.inline)([{code:name}," went with the namespace ",{code:namespace},"."])}`;case"closed":return`**Preview.** ${(0,import_chunk_OAVOT6PF.inline)(["The pull request was closed, \
and left no copy of ",{code:name},"."])}`;case"superseded":return`**Preview.** ${(0,import_chunk_OAVOT6PF.inline)(["This was about a part of ",{code:name},". The report on all of it is in another comm\
ent."])}`}}function copyNoticeText(notice,marker,event){let url=(0,import_chunk_J4AQHNFS.runUrl)(event);return[describeNotice(notice,marker),...url?[`---
[Run](${url})`]:[]].join(`

`)}var ELSEWHERE="The report is in this log and in the job summary.",TIME_AFTER_CANCEL=8500;function warnOfFailure(error2,{fork,dependabot}){return isForbidden(error2)?warn("The token may not comment",
`${fork?"GitHub gives a fork's runs a read-only token.":`Give the job "pull-requests: write"${dependabot?", which Dependabot lacks by default":""}, or set "comment: false".`} ${ELSEWHERE}`)(error2):warn(
"The comment was not written",ELSEWHERE)(error2)}function requestFor(run,{event,githubSettings,commentState},signal){let{subject,command,outcome}=(0,import_chunk_4JRP6GRT.leadOf)(run),{source,copied,contexts=new Map}=commentState.
plan??{},isDispatch=githubSettings.role==="dispatch",isCancelledPlan=signal.aborted&&command==="plan",copy=githubSettings.ephemeral&&copyUpdateOf(run,event);return{subject,copy,source,copied,mayCreate:!isDispatch&&
!isCancelledPlan&&((0,import_chunk_OAVOT6PF.isNotable)(run)||copy?.served!==void 0),mayReplaceResult:!isDispatch&&outcome?.status!=="refused"&&(run.failed||run.sets.some(({hasChanges})=>hasChanges)),applied:outcome?.
status==="applied"||void 0,review:command==="plan"&&subject.cluster&&!githubSettings.ephemeral?(0,import_chunk_WWM64S4P.runReviewOf)(run,contexts):void 0,includes:stored=>(0,import_chunk_WWM64S4P.includesRunReview)(
run,stored,(0,import_chunk_WWM64S4P.commitsOfRun)(event.provenance))}}function openComment(access,signal){let{event,githubSettings,pulls,commentState}=access,{ephemeral}=githubSettings,own=ephemeral?openCopyThread(
access):pulls.own(),killed=failOnceCancelled(signal,TIME_AFTER_CANCEL),url=(0,import_chunk_J4AQHNFS.runUrl)(event),overflow=`The full report is in the ${url?`[job summary](${url})`:"job summary"}.`,isMerge=!ephemeral&&
githubSettings.role!=="plan"&&event.pull?.state!=="open";return async run=>{let report=(0,import_chunk_4JRP6GRT.leadOf)(run);if(githubSettings.role==="dispatch"&&report.outcome?.status!=="applied"||ephemeral&&
report.subject.destroy&&report.outcome?.status==="skipped")return;let request=requestFor(run,access,signal),text=(limit,{head},{marker,notice})=>{if(marker&&notice)return copyNoticeText(notice,marker,
event);let heading=request.copy?`${copyHeading(request.copy,marker?.copy,event)}

`:"",commit=(0,import_chunk_J4AQHNFS.commitLink)(event,isMerge?event.provenance.commit:head);return heading+(0,import_chunk_OAVOT6PF.markdown)(run,{limit:limit-heading.length,overflow,commit,runUrl:url}).
text},failures=[],attempt=work=>Promise.race([work,killed]).catch(error2=>{failures.push(error2)});async function postToEarlier(){let threads=[...new Set((await Promise.all(commentState.earlier.values())).
flat())],update={...request,mayCreate:!1,mayReplaceResult:!1};return(0,import_chunk_BUTNGGXG.pLimit)(4).map(threads,thread=>attempt(thread.post(update,text)))}let[first,rest=[]]=await Promise.all([attempt(
own.post(request,text)),attempt(postToEarlier())]),[failure]=failures;return failure&&!(githubSettings.role==="dispatch"&&isForbidden(failure))&&warnOfFailure(failure,event),first??rest.find(Boolean)}}
var PAGE_SIZE=100;function commitOf({sha,node_id,commit,parents}){return{sha,nodeId:node_id,message:commit.message,firstParent:parents[0]?.sha}}async function readRecent({octokit,repo,withRetries},head){
let{data}=await withRetries(()=>octokit.rest.repos.listCommits({...repo,sha:head,per_page:PAGE_SIZE}));return data.map(commitOf)}function compare(client,base,head){let limit=(0,import_chunk_BUTNGGXG.pLimit)(
4);async function readPage(page){if(base===head)return{status:"identical",total:0,commits:[]};let request={...client.repo,basehead:`${base}...${head}`,per_page:PAGE_SIZE,page},{data}=await client.withRetries(
()=>client.octokit.rest.repos.compareCommitsWithBasehead(request));return{status:data.status,total:data.total_commits,commits:data.commits.map(commitOf)}}let readPageOnce=(0,import_chunk_MQUPS2NU.memoize)(
page=>limit(readPage,page));return{ancestry:async()=>(await readPageOnce(1)).status,async commits(atLeast){let{total}=await readPageOnce(1),first=Math.floor(Math.max(0,total-atLeast)/PAGE_SIZE)+1,numbers=Array.
from({length:Math.ceil(total/PAGE_SIZE)-first+1},(_,index)=>first+index);return(await Promise.all(numbers.map(page=>readPageOnce(page)))).flatMap(({commits})=>commits)}}}function firstParentHistory(commits,head){
let bySha=new Map(commits.map(commit=>[commit.sha,commit])),line=[];for(let commit=bySha.get(head);commit;commit=bySha.get(commit.firstParent??""))line.push(commit);return line}async function readTip({
octokit,repo,withRetries},event){let branch=event.branch??event.pull?.base??event.defaultBranch;return(await withRetries(()=>octokit.rest.git.getRef({...repo,ref:`heads/${branch}`}))).data.object.sha}
async function readMessage({octokit,repo,withRetries},sha){return(await withRetries(()=>octokit.rest.git.getCommit({...repo,commit_sha:sha}))).data.message}var MOST_PULLS=30,MOST_COMMITS=100,MERGES=`q\
uery Merges($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Commit { associatedPullRequests(first: 5) { nodes { id number merged headRefOid baseRefName } } }
  }
}`,BODIES=`query Bodies($ids: [ID!]!) {
  nodes(ids: $ids) { ... on PullRequest { number comments(last: 100) { totalCount nodes { body } } } }
}`;function otherPulls(pulls,{own}){let distinct=new Map(pulls.map(pull=>[pull.number,pull]));return own&&distinct.delete(own.number),[...distinct.values()].slice(0,own?MOST_PULLS-1:MOST_PULLS)}async function readNodes({
octokit,withRetries},query,ids){return ids.length>0?(await withRetries(()=>octokit.graphql(query,{ids}))).nodes:[]}async function searchByGraphql(client,search){let{base,name}=search,commitIds=search.
commits.slice(0,MOST_COMMITS).map(({nodeId})=>nodeId),merged=(await readNodes(client,MERGES,commitIds)).flatMap(({associatedPullRequests})=>associatedPullRequests.nodes).filter(({merged:merged2,baseRefName})=>merged2&&
baseRefName===(base??baseRefName)),pulls=otherPulls(merged,search),pullIds=pulls.map(({id})=>id),commented=(await readNodes(client,BODIES,pullIds)).filter(({comments:{totalCount,nodes}})=>totalCount>nodes.
length||nodes.some(({body})=>(0,import_chunk_J4AQHNFS.parseMarker)(body)?.name===name)),numbers=new Set(commented.map(({number})=>number));return pulls.filter(({number})=>numbers.has(number)).map(({number,
headRefOid})=>({number,head:headRefOid}))}async function searchByRest(client,search){let commits=search.commits.slice(0,MOST_PULLS),pulls=await(0,import_chunk_BUTNGGXG.pLimit)(4).map(commits,({sha})=>readPullOf(
client,sha,search.base));return otherPulls(pulls.filter(pull=>pull!==void 0),search)}function findMerges(client,search){return searchByGraphql(client,search).catch(()=>searchByRest(client,search))}var OPTIONAL_WAIT=1e4,
CONNECTION_WAIT=100,MOST_MESSAGES=5e3,EMPTY_TOKEN='The input "github-token" is empty, so GitHub could not be asked.';function offlineHistory({messages,provenance},reason=EMPTY_TOKEN){return{comments:!1,
prefetch:async()=>{},ancestry:async()=>"unknown",isTip:async()=>!1,messages:async since=>({items:since===provenance.commit?[]:messages.map(message=>({message})),gaps:[reason]}),reviews:async()=>({items:[],
gaps:[reason]}),readPull:async()=>(0,import_chunk_36Q7X737.err)(reason),claimComment:async()=>{}}}function describeGap(what,right,error2){let remedy=isForbidden(error2)?`Give the job "${right}: read".`:
"Re-run the job once GitHub answers again.";return`${what} could not be read from GitHub: ${error2.message.slice(0,300).replace(/\.$/,"")}. ${remedy}`}function describeEdit(pull){return`Someone else h\
as edited the comment on pull request #${pull}, or may have, so it counts as no review.`}function openHistory({client,event,githubSettings,pulls,commentState},signal){let{commit}=event.provenance,stopped=failOnceCancelled(
signal,0),timeLimit;function waitFor({needed},work){if(needed)return Promise.race([work,stopped]);timeLimit??=failAfter(OPTIONAL_WAIT,"GitHub is slow to answer");let timedOut=timeLimit.finally(()=>(0,import_chunk_XTDUSKHQ.yieldToNetwork)());
return Promise.race([work,stopped,timedOut])}let readPull=()=>waitFor({needed:!0},readPullState(client,event)).then(import_chunk_36Q7X737.ok,error2=>(0,import_chunk_36Q7X737.err)(describeGap("The pull\
 request's state","pull-requests",error2)));if(githubSettings.ephemeral)return{...offlineHistory(event),comments:githubSettings.comment,readPull};let warnOnce=(0,import_chunk_MQUPS2NU.memoize)((what,error2,remedy)=>warn(
what,remedy)(error2)),readTipOnce=(0,import_chunk_MQUPS2NU.memoize)(()=>readTip(client,event)),readMessageOnce=(0,import_chunk_MQUPS2NU.memoize)(sha=>readMessage(client,sha));githubSettings.role==="au\
tomatic"&&githubSettings.comment&&event.name==="push"&&event.before&&pulls.comparison(event.before).ancestry().catch(()=>{});let isContained=deployed=>deployed===event.pull?.baseCommit&&commit===event.
commit;async function readAncestry(deployed){return githubSettings.role==="plan"&&githubSettings.comment&&await Promise.race([pulls.own().whenRead(),(0,import_promises3.setTimeout)(CONNECTION_WAIT,void 0,
{ref:!1})]),pulls.comparison(deployed).ancestry()}async function readEventMessages(since,{needed}){return!event.commit||event.commit===since?[]:event.messages.length>0||!needed?event.messages.map(message=>({
message})):[{message:await waitFor({needed},readMessageOnce(event.commit))}]}async function readReviewsOn(thread,subject,{needed},set){let stored=await thread.readReviews(subject,needed&&event.name===
"push"),items=stored.flatMap(comment=>comment.state==="found"&&(0,import_chunk_WWM64S4P.parseSetReview)(comment.review,set)||[]),gaps=stored.flatMap(comment=>comment.state==="edited"?describeEdit(comment.
pull):[]);if(items.length>0)return{items,gaps,ownPull:"reviewed"};let isUncommented=stored.some(({state})=>state==="found")||await thread.isMergedWithoutComment(subject);return{items,gaps,ownPull:isUncommented?
"uncommented":void 0}}function reportUnread(error2){return githubSettings.comment&&warnOnce("The pull request's review could not be read",error2),{items:[],gaps:[describeGap("A pull request's review",
"pull-requests",error2)]}}return{comments:githubSettings.comment,async prefetch(since){timeLimit=void 0,(0,import_chunk_MQUPS2NU.memoizeClear)(readTipOnce),githubSettings.role!=="plan"&&githubSettings.
comment&&commentState.earlier.set(since,pulls.earlier(since).catch(()=>[])),!(!since||isContained(since)&&githubSettings.role==="plan")&&await readAncestry(since).catch(()=>{})},async ancestry(deployed,waitPolicy){
return isContained(deployed)?"ahead":waitFor(waitPolicy,readAncestry(deployed)).catch(error2=>(githubSettings.role==="automatic"&&!isUnknownCommit(error2)&&warnOnce("This commit could not be compared \
with the deployed one",error2,"Run ids decide which is newer."),"unknown"))},async isTip(){return await waitFor({needed:!0},readTipOnce()).catch(error2=>{isUnknownCommit(error2)||warnOnce("The branch'\
s tip could not be read",error2)})===commit},async messages(since,waitPolicy){let gaps=[],noteGap=error2=>{isUnknownCommit(error2)||gaps.push(describeGap("The commits since the last apply","contents",
error2))},listing=since&&pulls.comparison(since).commits(waitPolicy.needed?MOST_MESSAGES:MOST_COMMITS);return{items:(listing?await waitFor(waitPolicy,listing).catch(noteGap):void 0)??await readEventMessages(
since,waitPolicy).catch(noteGap)??[],gaps}},async reviews(subject,since,waitPolicy,set){let read=thread=>waitFor(waitPolicy,readReviewsOn(thread,subject,waitPolicy,set)).catch(reportUnread),search=since||
waitPolicy.needed?pulls.earlier(since):Promise.resolve([]),earlier=waitFor(waitPolicy,search).then(threads=>Promise.all(threads.map(read)),error2=>[reportUnread(error2)]),own=await read(pulls.own()),all=[
own,...await earlier];return{items:all.flatMap(({items})=>items),gaps:all.flatMap(({gaps})=>gaps),ownPull:own.ownPull}},readPull,async claimComment(subject,record){return commentState.plan=record,waitFor(
{needed:!1},pulls.own().readAuthor(subject)).catch(()=>{})}}}function ignoreUnknownCommit(error2){if(!isUnknownCommit(error2))throw error2}function openPulls(client,event,{name,role,requireReview,only}){
let head=event.provenance.commit??"",isOpen=event.pull?.state==="open",comparison=(0,import_chunk_MQUPS2NU.memoize)(base=>compare(client,base,head)),thread;function own(){return thread??=openThread(client,
event,{only,merge:role!=="plan"&&!isOpen,reviewing:role==="plan"&&isOpen,waitsForPull:event.name==="push"&&(event.likelyMerge||requireReview)}),thread}let openMerged=(0,import_chunk_MQUPS2NU.memoize)(
(pull,unappliedOnly)=>{let options={only,merge:!0,reviewing:!1,waitsForPull:!1,unappliedOnly};return openThread(client,{...event,pull:{...pull,state:"merged"}},options)},{cacheKey:([{number},unappliedOnly])=>`${number}\
 ${unappliedOnly}`}),earlier=(0,import_chunk_MQUPS2NU.memoize)(async since=>{let listed=since?await comparison(since).commits(MOST_COMMITS).catch(ignoreUnknownCommit):void 0,commits=firstParentHistory(
listed??await readRecent(client,head).catch(ignoreUnknownCommit)??[],head),covered=event.pull?event.commit:head;return commits.every(({sha})=>sha===covered)?[]:(await findMerges(client,{commits,base:baseOf(
event),own:await own().pull(),name})).map(pull=>openMerged(pull,!listed))});return{comparison,own,earlier:since=>earlier(since??"")}}var NO_CHANGES={sets:[],failed:!1};function countsIn(run){let{sets}=run,
hasChanges=sets.some(import_chunk_OAVOT6PF.changesAnything)||((0,import_chunk_OAVOT6PF.hasErrors)(run)?void 0:!1),hasFaults=(0,import_chunk_OAVOT6PF.reportsIn)(run).some(({faults})=>faults.length>0),isEachPlanned=sets.
length>0&&sets.every(({objects})=>objects.length>0);if(hasFaults&&!isEachPlanned)return{"has-changes":hasChanges};let sum=key=>sets.reduce((total,{counts})=>total+counts[key],0);return{"has-changes":hasChanges,
created:sum("created"),updated:sum("updated"),deleted:sum("deleted"),conflicts:sum("conflicts")}}function outputsOf(run){let hasPlan=!(0,import_chunk_OAVOT6PF.reportsIn)(run).some(({command})=>(0,import_chunk_Y5MX2EPP.makesNoPlan)(
command)),urls=(0,import_chunk_OAVOT6PF.urlsIn)(run);return{...hasPlan&&countsIn(run),...urls?.length&&{urls:urls.join(`
`)}}}async function writeOutputFile(name,pieces,env){let path=(0,import_node_path.join)(await(0,import_promises4.mkdtemp)((0,import_node_path.join)(env.RUNNER_TEMP||(0,import_node_os.tmpdir)(),"fieldw\
ise-")),name),bytes=Buffer.alloc(pieces.reduce((size,piece)=>size+Buffer.byteLength(piece),0)),written=0;for(let piece of pieces)written+=bytes.write(piece,written);return await(0,import_promises4.writeFile)(
path,bytes),path}var MAX_BYTES=1024*1024-1,OVERFLOW="The full report is in this step's log, and in the JSON file that its `plan-file` output names.";function jobSummaryOf(report,event){let sha=event.pull?.
state==="open"?event.pull.head:event.provenance.commit,commit=(0,import_chunk_Y5MX2EPP.makesNoPlan)((0,import_chunk_4JRP6GRT.leadOf)(report).command)?void 0:(0,import_chunk_J4AQHNFS.commitLink)(event,
sha),within=limit=>{let{text}=(0,import_chunk_OAVOT6PF.markdown)(report,{limit,overflow:OVERFLOW,commit,runUrl:(0,import_chunk_J4AQHNFS.runUrl)(event)}),bytes=Buffer.byteLength(text);return bytes<=MAX_BYTES?
text:within(Math.floor(.95*text.length*MAX_BYTES/bytes))};return`${within(MAX_BYTES)}
`}async function writeSummary(report,event,env){env.GITHUB_STEP_SUMMARY&&await import_chunk_J4AQHNFS.summary.emptyBuffer().addRaw(jobSummaryOf(report,event)).write()}var ANNOTATE={error:import_chunk_J4AQHNFS.error,
warning:import_chunk_J4AQHNFS.warning},UNREACHABLE="GitHub cannot be reached",ONLY_PLANNED="Nothing was applied: a dispatch on a tag or on another branch only plans. To deploy an earlier commit, use a\
 workflow like Fieldwise's docs/examples/redeploy.yml.";function isDispatchedElsewhere({name,branch,defaultBranch},env){return name==="workflow_dispatch"&&branch!==defaultBranch&&!env.INPUT_COMMAND?.trim()}
function setOutputs(outputs){for(let[name,value]of Object.entries(outputs))value!==void 0&&(0,import_chunk_J4AQHNFS.setOutput)(name,value)}function skip(reason){(0,import_chunk_J4AQHNFS.info)(`${reason}\
 There is nothing to do.`),setOutputs(outputsOf(NO_CHANGES))}function explainMissingSecrets(run,event){let lead=(0,import_chunk_4JRP6GRT.leadOf)(run),message=lead.subject.cluster?void 0:(0,import_chunk_J4AQHNFS.withheldSecrets)(
event);if(!message)return run;let explained={...lead,faults:[{message},...lead.faults]};return run.overall?(0,import_chunk_4JRP6GRT.runReportOf)(run.sets,explained):(0,import_chunk_4JRP6GRT.runReportOf)(
[explained])}async function openGitHub(event,githubSettings,signal){let{repository}=event.provenance;if(!githubSettings?.token||!repository)return githubSettings?.comment&&(0,import_chunk_J4AQHNFS.warning)(
`The input "github-token" is empty, so the pull request's comment is out of reach. ${ELSEWHERE}`),{history:offlineHistory(event)};let toolkit=await(0,import_chunk_SDKVMWQH.loadGitHubToolkit)().catch(warn(
UNREACHABLE,`Check HTTPS_PROXY. ${ELSEWHERE}`));if(!toolkit)return{history:offlineHistory(event,`${UNREACHABLE}. Check HTTPS_PROXY.`)};let client=connectToGitHub({getOctokit:toolkit.getOctokit,token:githubSettings.
token,repository,apiUrl:event.apiUrl}),access={client,event,githubSettings,pulls:openPulls(client,event,githubSettings),commentState:{earlier:new Map}};return githubSettings.requireReview&&access.pulls.
own(),{history:openHistory(access,signal),comment:githubSettings.comment?openComment(access,signal):void 0}}function log(report,env){let{top,sets,bottom}=(0,import_chunk_7DC6YHU6.logParts)(report,{colour:!env.
NO_COLOR});(0,import_chunk_J4AQHNFS.info)(top);for(let{title,text}of sets)(0,import_chunk_J4AQHNFS.startGroup)(title),(0,import_chunk_J4AQHNFS.info)(text),(0,import_chunk_J4AQHNFS.endGroup)();(0,import_chunk_J4AQHNFS.info)(
bottom)}function annotate(report){for(let{level,message,...where}of annotationsOf(report))ANNOTATE[level](message,where)}async function publishManifests(report,env){if(annotate(report),setOutputs({status:(0,import_chunk_OAVOT6PF.statusOfRun)(
report)}),report.failed){log(report,env);return}setOutputs({"manifests-file":await writeOutputFile("manifests.yaml",[(0,import_chunk_7DC6YHU6.manifestsAsYaml)(report)],env)});let count=report.sets.reduce(
(sum,{objects})=>sum+objects.length,0);(0,import_chunk_J4AQHNFS.info)(`Rendered ${(0,import_chunk_KBAWSQTE.plural)(count,"object")}. The output manifests-file has the path.`)}async function openStep(env,event,githubSettings,signal){
let{history,comment}=await openGitHub(event,githubSettings,signal);return{history,async publish(run,{started}){if((0,import_chunk_4JRP6GRT.leadOf)(run).command==="render")return publishManifests(run,env);
let report=started?explainMissingSecrets(run,event):run,posted=comment?.(report);await(0,import_chunk_XTDUSKHQ.yieldToGitHub)(),isDispatchedElsewhere(event,env)&&(0,import_chunk_J4AQHNFS.warning)(ONLY_PLANNED),
log(report,env),annotate(report),setOutputs({...outputsOf(report),status:(0,import_chunk_OAVOT6PF.statusOfRun)(report)});let[file,url]=await Promise.all([started?writeOutputFile("plan.json",(0,import_chunk_7DC6YHU6.planFilePieces)(
report),env).catch(warn("The plan-file was not written")):void 0,posted,writeSummary(report,event,env).catch(warn("The job summary was not written"))]);setOutputs({"plan-file":file,"comment-url":url})}}}0&&(module.exports={openStep,skip});
module.exports = { __esModule: true, ...module.exports };
